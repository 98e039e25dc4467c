"""The base of everything that users write by hand."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from model.core.errors import suggestion


class Strict(BaseModel):
    """Frozen, and refuses a misspelt key with a suggestion."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = cls.model_fields
            for key in given:
                if key not in known:
                    raise ValueError(f"Unknown key {key!r}. {suggestion(str(key), known)}")
        return given
