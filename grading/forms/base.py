"""How every form looks."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from mechanisms.registry import Registry


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class MomentInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


class LongSelect(forms.Select):
    """Django's renders a template for each option, which for hundreds takes a tenth of a second."""

    template_name = "forms/long_select.html"


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file) for file in data or [] if file]


def text_area(label: str, most: int, rows: int = 3, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=most, widget=forms.Textarea({"rows": rows}), **options)


class RegistryRadios(forms.RadioSelect):
    """A choice among a registry's members, each with its summary and any caution."""

    template_name = "forms/registry_radios.html"

    def __init__(self, registry: Registry[Any]) -> None:
        super().__init__()
        self.registry = registry

    def create_option(self, name: str, value: Any, *arguments: Any, **named: Any) -> dict[str, Any]:
        return super().create_option(name, value, *arguments, **named) | {"member": self.registry[value]}
