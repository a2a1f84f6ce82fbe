"""The answer to one request, and its form as an AdmissionReview."""

import json
from dataclasses import dataclass

from weir_core.kube.kinds import Document
from weir_core.kube.secrets import encoded
from weir_core.text import printable

_SHOWN = 20
_LONGEST = 1000


@dataclass(frozen=True)
class Verdict:
    refusals: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    patch: tuple[Document, ...] = ()

    @property
    def result(self) -> str:
        return "refused" if self.refusals else "patched" if self.patch else "warned" if self.warnings else "allowed"

    def review(self, uid: str) -> Document:
        response: Document = {"uid": uid, "allowed": not self.refusals}
        if self.refusals:
            lines = _lines(self.refusals)
            message = "".join(f"\n* {line}" for line in lines) if len(lines) > 1 else lines[0]
            response["status"] = {"code": 400, "reason": "BadRequest", "message": message}
        if self.warnings:
            response["warnings"] = _lines(self.warnings)
        if self.patch:
            response |= {"patchType": "JSONPatch", "patch": encoded(json.dumps(self.patch))}
        return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}


def _lines(texts: tuple[str, ...]) -> list[str]:
    """kube-apiserver drops a warning that holds a control character."""
    shown = [printable(text[:_LONGEST]) for text in texts[:_SHOWN]]
    return shown + ([f"and {len(texts) - _SHOWN} more; `weir validate` lists them"] if len(texts) > _SHOWN else [])
