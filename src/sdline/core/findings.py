from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that a reader should know before trusting an answer."""

    kind: str
    message: str

    def to_dict(self) -> dict[str, str]:
        return {"kind": self.kind, "message": self.message}
