"""The operator's settings for the model."""

from pydantic import SecretStr

from app.config.values import Section, WebAddress


class ModelSettings(Section):
    base_url: WebAddress
    name: str
    api_key: SecretStr | None = None
