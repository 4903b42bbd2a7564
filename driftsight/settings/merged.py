"""All commands' settings together, so that one file can serve them all."""

from typing import Any

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from driftsight.settings.grafana import GrafanaOptions
from driftsight.settings.options import FitOptions, Options
from driftsight.settings.service import ServeOptions


class Settings(BaseSettings, FitOptions, ServeOptions, GrafanaOptions):
    model_config = SettingsConfigDict(env_prefix="DRIFTSIGHT_", env_ignore_empty=True)

    reference: str | None = Field(
        None, description="The file that fit wrote. serve also takes s3://BUCKET/KEY."
    )

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, _: type[BaseSettings], init_settings: PydanticBaseSettingsSource, **__: object
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)  # load_settings has read the variables already.

    def subset(self, options: type[Options]) -> dict[str, Any]:
        return self.model_dump(include=set(options.model_fields), exclude_unset=True)


SECRET_SETTINGS = {
    name for name, field in Settings.model_fields.items() if field.annotation == SecretStr | None
}
