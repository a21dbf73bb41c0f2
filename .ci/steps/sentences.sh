#!/usr/bin/env bash
# The real sentence model is fetched from the hub, and gives onnxruntime's vectors.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_python numpy onnxruntime tokenizers huggingface_hub

cargo build --quiet --locked --release --example encode
python checks/sentences.py "$(dirname "$TAGCUBE")/examples/encode" "$TAGCUBE"
