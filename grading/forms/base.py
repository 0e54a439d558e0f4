"""How every form looks."""

from typing import Any

from django import forms
from django.forms.renderers import DjangoTemplates

from mechanisms.registry import Registry


class Renderer(DjangoTemplates):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class RegistryRadios(forms.RadioSelect):
    """A choice among a registry's members, each with its summary and any caution."""

    template_name = "forms/registry_radios.html"

    def __init__(self, registry: Registry[Any]) -> None:
        super().__init__()
        self.registry = registry

    def create_option(self, name: str, value: Any, *arguments: Any, **named: Any) -> dict[str, Any]:
        return super().create_option(name, value, *arguments, **named) | {"member": self.registry[value]}
