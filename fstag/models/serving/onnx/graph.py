"""Converting an encoder to an ONNX graph."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from fstag.core.forks import at_fork
from fstag.models.encoder import run_encoder
from fstag.runtime.session import INPUTS, ConversionError, Session

_OUTPUT = "hidden_states"
_OPSET = 20
# How far a graph may be from torch: in fp32 for each value, and in int8 as a share of the whole result's length.
_EXACT, _ROUNDED = 2e-3, 0.5

# The exporter keeps global state, which no other thread may use meanwhile, and no child may inherit.
_EXPORTING = threading.Lock()
at_fork(before=_EXPORTING.acquire, after_in_parent=_EXPORTING.release, after_in_child=_EXPORTING.release)


class _Encoder(nn.Module):
    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> Tensor:
        return run_encoder(self.encoder, input_ids, attention_mask, token_type_ids)


def export_encoder(encoder: PreTrainedModel) -> bytes:
    """A graph for any batch size and length, which has been seen to agree with torch."""
    stream = io.BytesIO()
    try:
        with (
            _EXPORTING,
            torch.inference_mode(False),
            torch.no_grad(),
            _without_exporters_warnings(),
            _in_eval_mode(encoder),
        ):
            # The first call waits for this, and torch's newer exporter takes several times as long as tracing.
            torch.onnx.export(
                _Encoder(encoder).eval(),
                probe_rows(encoder, 2, 7),
                stream,  # type: ignore[arg-type]
                input_names=list(INPUTS),
                output_names=[_OUTPUT],
                dynamic_axes={name: {0: "rows", 1: "pieces"} for name in (*INPUTS, _OUTPUT)},
                opset_version=_OPSET,
                dynamo=False,
            )
        graph = stream.getvalue()
        exact = agrees(Session(graph), encoder, int8=False)
    except Exception as error:  # exporter and runtime share no narrower type
        raise ConversionError(f"this {encoder.config.model_type} encoder does not convert to ONNX: {error}") from error
    if not exact:
        raise ConversionError(f"this {encoder.config.model_type} encoder gives other vectors in ONNX")
    return graph


@torch.no_grad()
def agrees(session: Session, encoder: PreTrainedModel, int8: bool) -> bool:
    """Whether the graph gives torch's vectors, on rows of another shape than it was traced with."""
    ids, mask, types = probe_rows(encoder, 3, 11)
    with _in_eval_mode(encoder):
        wanted = run_encoder(encoder, ids, mask, types)[mask > 0]
    found = torch.from_numpy(session(ids.numpy(), mask.numpy(), types.numpy()))[mask > 0]
    if int8:
        return bool((found - wanted).norm() <= _ROUNDED * wanted.norm())
    return torch.allclose(found, wanted, atol=_EXACT)


def probe_rows(encoder: PreTrainedModel, rows: int, width: int) -> tuple[Tensor, Tensor, Tensor]:
    """Random pieces, with padding so that a trace keeps the mask."""
    mask = (torch.arange(width) < width - torch.arange(rows)[:, None] % 3).long()
    ids = torch.randint(
        4, min(8000, encoder.config.vocab_size), (rows, width), generator=torch.Generator().manual_seed(0)
    )
    if getattr(encoder.config, "bos_token_id", None) is not None:
        ids[:, 0] = encoder.config.bos_token_id
    return ids, mask, (torch.arange(width) > 3).long() * mask


@contextmanager
def _in_eval_mode(encoder: nn.Module) -> Iterator[None]:
    """The user may be training this encoder, and gets it back as it was."""
    modes = {module: module.training for module in encoder.modules()}
    encoder.eval()
    try:
        yield
    finally:
        for module, training in modes.items():
            module.training = training


@contextmanager
def _without_exporters_warnings() -> Iterator[None]:
    """The result is checked instead. Filters hold for all threads, so they let every other warning through."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=torch.jit.TracerWarning)
        warnings.filterwarnings("ignore", module=r"torch\.(onnx|jit)")
        warnings.filterwarnings("ignore", message=r"(?s).*ONNX", category=DeprecationWarning)
        yield
