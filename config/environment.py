"""Settings as people give them: from the environment or a .env file, parsed strictly."""

import io
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import platformdirs
from dotenv.parser import parse_stream
from pydantic import AfterValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from engines.errors import KithError
from engines.files import build_once, write_private
from engines.llm.endpoint import checked_url
from engines.llm.profile import parse_traits
from engines.local_model import catalogue
from engines.text.decoding import decode

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
Address = Annotated[str, AfterValidator(lambda url: url and checked_url(url))]
ADDRESS = "an address that starts with http:// or https://"
SWITCH = "true or false"
TRAITS = "like needs_help=false,tools=true, with the names that docs/models-and-privacy.md lists"


class Environment(BaseSettings):
    """Each description completes the sentence "It must be …"."""

    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True)

    kith_home: Folder = platformdirs.user_data_path("kith")
    kith_cache: Folder = platformdirs.user_cache_path("kith")
    database_url: str = Field(
        "", pattern=r"^(postgres(ql)?://.*)?$", description="like postgresql://user:password@host:5432/name"
    )
    openai_base_url: Address = Field("", description=ADDRESS)
    openai_api_key: str = Field("", pattern=r"^[ -~]*$", description="the key alone, in plain letters")
    openai_model: str = ""
    kith_local_model: str = ""
    kith_embedding_model: str = "kith-multilingual-1"
    kith_model_context: int | None = Field(None, ge=2048, description="a number of tokens, 2048 or more")
    kith_model_timeout: float = Field(300, gt=0, le=600, description="a number of seconds, up to 600")
    kith_model_profile: str = Field("", description=TRAITS)
    kith_model_servers: str = Field(
        "http://127.0.0.1:11434,http://127.0.0.1:1234", description="addresses with commas between, or none"
    )
    kith_background_base_url: Address = Field("", description=ADDRESS)
    kith_background_model: str = Field("", description="built-in, or a model on the server at KITH_BACKGROUND_BASE_URL")
    kith_background_api_key: str = Field("", pattern=r"^[ -~]*$", description="the key alone, in plain letters")
    kith_background_profile: str = Field("", description=TRAITS)
    kith_daily_background_calls: int = Field(500, ge=0, description="a whole number, 0 or more")
    kith_turns_per_minute: int = Field(120, ge=1, description="a whole number, 1 or more")
    kith_interest_half_life: float = Field(90, ge=1, le=36500, description="a number of days, 1 or more")
    kith_searxng_url: Address = Field("", description=ADDRESS)
    kith_telegram_token: str = Field("", pattern=r"^(\d+:[\w-]+)?$", description="like 123456:ABC-def, from @BotFather")
    kith_telegram_url: Address = Field("https://api.telegram.org", description=ADDRESS)
    kith_url: Address = Field("", description=ADDRESS)
    kith_allowed_hosts: str = ""
    kith_secret_key: str = Field("", pattern=r"^(.{50,})?$", description="50 characters or more")
    kith_debug: bool = Field(False, description=SWITCH)
    ucm_enabled: bool | None = Field(None, description=SWITCH)
    ucm_extractor_llm_prompt: str = ""

    @field_validator("kith_model_profile", "kith_background_profile")
    @classmethod
    def _holds_traits(cls, text: str) -> str:
        parse_traits(text)
        return text

    @field_validator("kith_model_servers")
    @classmethod
    def _holds_addresses(cls, text: str) -> str:
        return "" if text == "none" else ",".join(checked_url(url.strip()) for url in text.split(","))

    @field_validator("kith_background_model")
    @classmethod
    def _has_a_server(cls, name: str, others: ValidationInfo) -> str:
        if name not in ("", "built-in") and not others.data.get("kith_background_base_url"):
            raise ValueError("no server")
        return name


def load(checkout: Path) -> Environment:
    """The environment wins over the home's .env file, which wins over the checkout's."""
    from_checkout = _read(checkout / ".env") if (checkout / "pyproject.toml").exists() else {}
    home = os.environ.get("KITH_HOME") or from_checkout.get("KITH_HOME")
    from_home = _read(Path(home or platformdirs.user_data_path("kith")).expanduser() / ".env")
    from_home.pop("KITH_HOME", None)
    # Into the environment, where libraries look for HF_TOKEN and proxies.
    for name, value in (from_checkout | from_home).items():
        os.environ.setdefault(name, value)
    try:
        return Environment()
    except ValidationError as invalid:
        name = str(invalid.errors()[0]["loc"][0])
        accepted = Environment.model_fields[name].description
        raise KithError(f"{name.upper()} is malformed: it must be {accepted}.") from None


def begin_home(home: Path) -> None:
    """Give a new home the default language model. One that has been used keeps the model that it had."""
    if any((home / name).exists() for name in (catalogue.CHOICE_FILE, "secret_key", "run")):
        return
    with _writing_to(home):
        write_private(home / catalogue.CHOICE_FILE, json.dumps({"model": catalogue.DEFAULT.name}))


def secret_key(home: Path) -> str:
    """Made on first use."""
    with _writing_to(home):
        path = build_once(home / "secret_key", lambda draft: write_private(draft, secrets.token_urlsafe(50)))
        return path.read_text().strip()


@contextmanager
def _writing_to(home: Path) -> Iterator[None]:
    """Makes the home, which other accounts cannot enter."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise KithError(f"Kith cannot write to {home} ({error.strerror}), so fix that or set KITH_HOME.") from None


def _read(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    text = decode(path.read_bytes())
    if text is None:
        raise KithError(f"{path} is not a text file, so save it again as plain text.")
    values = {}
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and (binding.value is None or not binding.key.isidentifier())):
            # The line itself may hold a key, so only its number is given.
            source = binding.original.string
            number = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            raise KithError(f"Line {number} of {path} cannot be read: write it as NAME=value, and close any quote.")
        if binding.key:
            values[binding.key] = binding.value
    return {name: value for name, value in values.items() if value}
