#!/bin/sh
# Runs `lobbi hook` at the version that this line names. The first run installs it.
lobbi=REQUIREMENT

key=$(echo "$lobbi" | git hash-object --stdin)
home="${XDG_CACHE_HOME:-$HOME/.cache}/lobbi-hook/$key"
[ -e "$home/ready" ] || (
    echo "Installing $lobbi, once." >&2
    # The installer runs git, which must not write to the index of this commit.
    # shellcheck disable=SC2046
    unset $(git rev-parse --local-env-vars)
    mkdir -p "$home" && cd "$home" || exit
    if command -v uv >/dev/null; then
        uv venv -q --allow-existing --no-project --python ">=3.11" . &&
            uv pip install -q --python . "$lobbi" || exit
    else
        python3 -m venv . && PATH="$home/bin:$home/Scripts:$PATH" &&
            python -m pip install -q --disable-pip-version-check "$lobbi" || exit
    fi
    touch ready
) </dev/null || {
    echo "lobbi: cannot install $lobbi; it takes access to that, and uv or Python 3.11+" >&2
    exit 2
}
PATH="$home/bin:$home/Scripts:$PATH" exec lobbi hook "$@"
