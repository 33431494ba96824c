# shellcheck shell=sh
# The report. Each verdict takes a claim, and then lines that explain it.

passed=0 failed=0 unchecked=0

verdict() {
    printf '%-12s %s\n' "$1" "$2"
    shift 2
    [ $# -eq 0 ] || printf '%s\n' "$@" | indent '             '
}

indent() {
    while IFS= read -r line; do
        printf '%s\n' "${line:+$1$line}"
    done
}

pass() {
    passed=$((passed + 1))
    verdict PASS "$@"
}

fail() {
    failed=$((failed + 1))
    verdict FAIL "$@"
}

not_checked() {
    unchecked=$((unchecked + 1))
    verdict "NOT CHECKED" "$@"
}

section() {
    printf '\n== %s\n' "$1"
}

summarise() {
    printf '\n%d passed, %d failed, %d not checked\n' "$passed" "$failed" "$unchecked"
    [ "$failed" -eq 0 ]
}

# Nothing that touches a driver is trusted to end.
briefly() {
    timeout --foreground --kill-after=5 120 "$@" </dev/null
}
