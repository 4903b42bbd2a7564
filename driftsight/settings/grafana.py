"""The settings of `grafana push`."""

import re
from pathlib import Path

from pydantic import Field, SecretStr

from driftsight.errors import DriftsightError
from driftsight.settings.options import Options
from driftsight.settings.secrets import read_secret, secret_sources


class GrafanaOptions(Options):
    grafana_token: SecretStr | None = None
    grafana_token_file: Path | None = Field(
        None, description="Holds a service account's token. Or set DRIFTSIGHT_GRAFANA_TOKEN."
    )

    @property
    def service_account_token(self) -> SecretStr:
        secret = read_secret("grafana_token", self.grafana_token, self.grafana_token_file)
        token = secret.get_secret_value().strip() if secret else ""
        if not re.fullmatch(r"[!-~]+", token):
            raise DriftsightError(
                f"Give a Grafana service account's token, alone, in {secret_sources('grafana_token')}."
            )
        return SecretStr(token)
