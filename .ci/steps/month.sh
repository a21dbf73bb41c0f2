#!/usr/bin/env bash
# A month of crawling on a simulated clock.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
cargo test --locked --release --test month -- --ignored --nocapture
