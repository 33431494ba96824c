# shellcheck shell=bash
# What every case can call. The programs in bin are on PATH too, so that jobs can run them.

shopt -s extglob

sub() { sbatch --parsable "$@"; }
held() { sub -H "$@" --wrap true; }
poll() { until "$@"; do sleep "$POLL_S"; done; }
squeeze() { sed -E 's/ +/ /g; s/^ //; s/ $//'; }

# show JOB FORMAT
show() { squeue -h -t all -j "$1" -o "$2"; }
# is JOB FORMAT TEXT
is() { [[ $(show "$1" "$2") == "$3" ]]; }
# await JOB STATE
await() { poll is "$1" %T "$2"; }
is_over() { [[ -z $(squeue -h -j "$1" -o %i) ]]; }
over() { poll is_over "$1"; }

# asks FORMAT OPTION...: what squeue says of a held job with these options.
asks() {
    local job
    job=$(held "${@:2}") && show "$job" "$1"
}

# keys JOB KEY...: these settings from `scontrol show job`, on one line.
keys() {
    local text key words=()
    text=" $(scontrol -o show job "$1")"
    for key in "${@:2}"; do
        [[ $text =~ \ ($key=[^ ]*) ]] && words+=("${BASH_REMATCH[1]}") || words+=("no $key")
    done
    echo "${words[*]}"
}

# Runs a batch job to its end, and prints its output.
batch() {
    local job
    job=$(sub -o out "$@") && over "$job" && cat out
}

# Submits a job that runs until the file `go` exists, and prints its id once its script runs.
running() {
    local job
    job=$(sub -o /dev/null "$@" --wrap "touch .up\$SLURM_JOB_ID; gate go") && gate ".up$job" &&
        echo "$job"
}

# Slurm's accounting lags. is_booked JOB ROWS is true once sacct has that many rows, all final.
is_booked() {
    sacct -nP -j "$1" -o JobName,State >.booked && (($(wc -l <.booked) >= $2)) &&
        ! grep -qE 'PENDING|RUNNING|allocation' .booked
}
booked() { over "$1" && poll is_booked "$1" "${2-1}"; }
is_listed() { [[ $(sacct -nPX -j "$1" -o State,JobName) == "$2|"!(allocation) ]]; }
# listed JOB STATE: waits until sacct has the job in that state.
listed() { poll is_listed "$@"; }

# Prints a command's output, errors and exit status.
try() {
    "$@" 2>&1
    echo "rc=$?"
}

# says PHRASE COMMAND...: prints the exit status and the phrase, or all errors if they lack it.
# Berth follows Slurm's words with a cause and a fix, so whole messages are not compared.
says() {
    local errors
    errors=$("${@:2}" 2>&1 >/dev/null)
    echo -n "rc=$? "
    if [[ $errors == *"$1"* ]]; then echo "$1"; else echo "but: $errors"; fi
}

# refused PHRASE OPTION...: the same, for a submission.
refused() { says "$1" sbatch "${@:2}" --wrap true; }

# script FILE LINE...: writes a program for bash.
script() {
    printf '%s\n' '#!/bin/bash' "${@:2}" >"$1"
    chmod +x "$1"
}

# changes OLD NEW: the lines that only one of two sorted files has.
changes() { diff "$1" "$2" | sed -n 's/^< /-/p; s/^> /+/p' | sort -k1.2; }
