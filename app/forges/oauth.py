"""Signing in through a forge: the authorisation-code flow, with PKCE where the forge has it."""

import math
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

import httpx
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from app.config.dashboard_settings import OAuthApplication
from app.domain.errors import Unavailable
from app.forges.api import json_of, reason_of
from app.forges.visitors import TIMEOUT, Dialect, TokenRefused


@dataclass(frozen=True)
class Grant:
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)
    # In seconds since the epoch.
    expires_at: float = math.inf

    @property
    def is_expiring(self) -> bool:
        return self.expires_at < time.time() + 60


@dataclass(frozen=True)
class OAuth:
    dialect: Dialect
    application: OAuthApplication
    redirect_uri: str

    def consent_url(self, state: str, verifier: str, *, private: bool) -> str:
        dialect = self.dialect
        scope = f"{dialect.scope} {dialect.private_scope if private else ''}".strip()
        proof = {"code_challenge": create_s256_code_challenge(verifier), "code_challenge_method": "S256"}
        address: str = prepare_grant_uri(
            dialect.authorize_url,
            self.application.client_id,
            "code",
            self.redirect_uri,
            scope,
            state,
            **(proof if dialect.pkce else {}),
        )
        return address

    def exchange(self, code: str, verifier: str) -> Grant:
        proof = verifier if self.dialect.pkce else None
        return self._ask(
            prepare_token_request(
                "authorization_code", redirect_uri=self.redirect_uri, code=code, code_verifier=proof
            )
        )

    def refresh(self, grant: Grant) -> Grant:
        if not grant.refresh_token:
            raise TokenRefused("the forge gave no refresh token")
        return self._ask(prepare_token_request("refresh_token", refresh_token=grant.refresh_token))

    def _ask(self, request: str) -> Grant:
        address, grant = (
            self.dialect.token_url,
            dict(parse_qsl(request), client_id=self.application.client_id),
        )
        try:
            response = httpx.post(
                address,
                params=grant if self.dialect.grant_in_query else None,
                data=grant | {"client_secret": self.application.client_secret.get_secret_value()},
                headers={"Accept": "application/json"},
                timeout=TIMEOUT,
            )
        except httpx.RequestError as error:
            raise Unavailable(f"POST {address}: {type(error).__name__}") from None
        if response.is_server_error:
            raise Unavailable(f"POST {address}: {response.status_code}")
        # GitHub refuses inside a 200.
        if not (isinstance(answer := json_of(response), dict) and answer.get("access_token")):
            raise TokenRefused(reason_of(response, "error", "error_description", "error_message"))
        expires_at = time.time() + float(answer.get("expires_in") or math.inf)
        return Grant(answer["access_token"], answer.get("refresh_token") or "", expires_at)
