"""What every command that runs a model does first: choose the device."""

from .._errors import InputError


def select_gpu(gpu_id: int) -> None:
    """Use that GPU, or the CPU for -1. Call it first: a model takes its device as it loads."""
    if gpu_id < 0:
        return
    import spacy

    try:
        spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:  # CUDA raises the second for a wrong number.
        raise InputError(
            f"spaCy cannot use --gpu-id {gpu_id}: {error}. Leave the option out to use the CPU. "
            "An NVIDIA GPU needs the CuPy build for your CUDA version: see "
            "https://spacy.io/usage#gpu."
        ) from error
