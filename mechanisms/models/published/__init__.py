"""What the published models share: one Gibbs sampler on the edge list, assembled from parts.

Inside, every scale runs from 0 to 1 and every array is shaped (chains, ...).
"""
