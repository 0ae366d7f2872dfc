"""The families, and the checkpoints that Lacuna knows by name. Free of torch, so that any surface can import it."""

from dataclasses import dataclass

DEFAULT_MODEL = "answerdotai/ModernBERT-large"
SHIPPED_DENOISER = "ModernBERT-large-infill"  # the default model with Lacuna's own adapter
SMALL_MODEL = "answerdotai/ModernBERT-base"
DEFAULT_GUIDE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALL_GUIDE = "HuggingFaceTB/SmolLM2-360M-Instruct"
JUDGE = "cross-encoder/nli-deberta-v3-xsmall"
NO_GUIDE = "none"
GUIDES = {DEFAULT_GUIDE: 1.71, SMALL_GUIDE: 0.362, "HuggingFaceTB/SmolLM3-3B": 3.08}  # billions of weights
PRECISIONS = ("auto", "int8", "float32", "bfloat16", "float16")
PROVEN_FAMILIES = ("modernbert", "masked")  # run with real weights
FAMILIES = (*PROVEN_FAMILIES, "open-dcoder", "a2d", "dream", "dreamon", "llada", "diffusion-gemma")

_EVERY_JOB = "fill, fix, doc, proofread, rewrite"
_WORKING_GIGABYTES = 1.0


@dataclass(frozen=True)
class Known:
    name: str
    family: str
    billions: float  # of weights
    licence: str
    follows_instructions: bool = False
    jobs: str = _EVERY_JOB

    @property
    def is_proven(self) -> bool:
        return self.family in PROVEN_FAMILIES

    @property
    def download_gigabytes(self) -> float:
        return self.billions * (4 if self.is_proven else 2)


KNOWN = {
    model.name: model
    for model in (
        Known(DEFAULT_MODEL, "modernbert", 0.396, "Apache-2.0"),
        Known(SMALL_MODEL, "modernbert", 0.15, "Apache-2.0"),
        Known("FacebookAI/xlm-roberta-base", "masked", 0.279, "MIT", jobs="fill, proofread, rewrite; prose only"),
        Known("fredzzp/open-dcoder-0.5B", "open-dcoder", 0.5, "Apache-2.0"),
        Known("dllm-hub/Qwen3-0.6B-diffusion-mdlm-v0.1", "a2d", 0.6, "Apache-2.0", True),
        Known("dllm-hub/Qwen2.5-Coder-0.5B-Instruct-diffusion-mdlm-v0.1", "a2d", 0.5, "Apache-2.0", True),
        Known("Dream-org/Dream-v0-Instruct-7B", "dream", 7.6, "Apache-2.0", True),
        Known("Dream-org/Dream-Coder-v0-Base-7B", "dream", 7.6, "Apache-2.0"),
        Known("Dream-org/DreamOn-v0-7B", "dreamon", 7.6, "Apache-2.0"),
        Known("GSAI-ML/LLaDA-8B-Instruct", "llada", 8.0, "MIT", True),
        Known("google/diffusiongemma-26B-A4B-it", "diffusion-gemma", 26, "Apache-2.0", True, "fill, doc, rewrite"),
    )
}
SMALLEST_INSTRUCTED = "dllm-hub/Qwen3-0.6B-diffusion-mdlm-v0.1"


def gigabytes_needed(billions: float, family: str, precision: str) -> float:
    """An estimate. With 8-bit layers, the embeddings stay in float32."""
    size = {"int8": 4 if family == "diffusion-gemma" else 1.5, "float32": 4}.get(precision, 2)
    return billions * size + _WORKING_GIGABYTES
