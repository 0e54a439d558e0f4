"""The Secondmark service."""
