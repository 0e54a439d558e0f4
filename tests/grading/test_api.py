from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from tests.fixtures import api_of, run_jobs, simulated_reviews

JSON = "application/json"


def test_the_whole_loop(instructor):
    api = api_of(instructor)
    reviews, truth = simulated_reviews()
    course = api.post("/api/courses", {"title": "Physics"}, JSON).json()["id"]
    created = api.post(f"/api/courses/{course}/assignments", {"title": "Lab", "tolerance": 0.7}, JSON)
    assignment = f"/api/assignments/{created.json()['id']}"
    file = SimpleUploadedFile("reviews.csv", reviews.to_csv(index=False).encode())
    preview = api.post(f"{assignment}/uploads", {"file": file}).json()
    assert preview["parts"][0]["new"] == 96
    assert api.get(f"{assignment}/estimates").json()["count"] == 0
    assert api.post(f"/api/uploads/{preview['id']}/confirm").status_code == 200
    run_jobs()
    while api.get(f"{assignment}/supervision").json()["checks_needed"]:
        claim = api.post(f"{assignment}/claim").json()
        saved = api.post(
            f"/api/submissions/{claim['submission']}/checks", {"score": truth[claim["label"]]}, JSON
        )
        assert saved.status_code == 201
    state = api.get(f"{assignment}/supervision").json()
    assert 0 < state["checks"] < 24
    assert state["curve"][-1]["uncertainty"] <= 0.7 < state["curve"][0]["uncertainty"]
    assert len(api.get(f"{assignment}/estimates?page_size=10").json()["results"]) == 10
    assert len(api.get(f"{assignment}/estimates.csv").text.splitlines()) == 25


def test_staff_are_not_told_to_stop_before_the_offset_is_measured(instructor, fitted):
    api, assignment = api_of(instructor), f"/api/assignments/{fitted.pk}"
    api.patch(assignment, {"tolerance": 9}, JSON)
    assert api.get(f"{assignment}/supervision").json()["checks_needed"] == 5


def test_refusals_give_their_reason(instructor, fitted):
    api = api_of(instructor)
    off_scale = api.post(f"/api/submissions/{fitted.submissions.first().pk}/checks", {"score": 11}, JSON)
    assert (off_scale.status_code, off_scale.json()) == (400, {"detail": "The grade must be from 0 to 10."})
    assert "scale_high" in api.patch(f"/api/assignments/{fitted.pk}", {"scale_low": 10}, JSON).json()
    assert "model" in api.patch(f"/api/assignments/{fitted.pk}", {"model": "pg9"}, JSON).json()


def test_the_schema_is_valid_and_served(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/assignments/{id}/supervision" in client.get("/api/schema?format=json").json()["paths"]
