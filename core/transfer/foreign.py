"""The shapes of files that other programs wrote."""

import re
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, WrapValidator, model_validator

from core.errors import InvalidError


@lru_cache(maxsize=1024)
def plain(key: str) -> str:
    """One spelling for `first_mes`, `firstMes` and `First Mes`."""
    return re.sub(r"[\W_]", "", key.casefold())


def _or_none(value: Any, read: Any) -> datetime | None:
    try:
        moment: datetime = read(value)
    except ValidationError:
        return None
    if not 1971 <= moment.year <= 2200:  # Zero stands for "unknown".
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


When = Annotated[datetime | None, WrapValidator(_or_none)]


class Foreign(BaseModel):
    """Any key may be missing, null or in another letter case, and unknown ones are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        names = _names(cls)
        respelt = {}
        for key, value in data.items():
            if value is not None and plain(key) in names:
                respelt[names[plain(key)]] = value
        return respelt

    @classmethod
    def read(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise InvalidError(f"“{place}” is wrong ({problem['msg']}), so correct it and try again.") from None


@cache
def _names(shape: type[BaseModel]) -> dict[str, str]:
    return {plain(name): name for name in shape.model_fields}
