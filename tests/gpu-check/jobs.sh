# shellcheck shell=sh
# What CUDA sees in the jobs of a private cluster. `job` leaves its findings in the files NAME.*.

started=false

# start_cluster NAME [OPTION]...: sets no_fence to the reason if there is no fence, or to nothing.
start_cluster() {
    started=true cluster=$PWD/$1
    shift
    briefly berth up --detach --dir "$cluster" "$@" >up.out 2>&1 || return
    eval "$(berth env --dir "$cluster")"
    no_fence="berth up did not say whether there is a fence."
    while IFS= read -r line; do
        case $line in
        "  Fence: none"*) no_fence="There is no fence. berth up says:${line# }" ;;
        "  Fence: "*) no_fence= ;;
        esac
    done <up.out
}

stop_cluster() {
    $started || return 0
    rm -f hold
    if [ -n "${SLURM_CONF:-}" ]; then
        for id in $(squeue -h -o %i); do
            scancel "$id"
        done
        await queue_is_empty
    fi
    briefly berth down --dir "$cluster" >down.out 2>&1
    started=false
    unset SLURM_CONF
}

queue_is_empty() {
    [ -z "$(squeue -h 2>/dev/null)" ]
}

# await COMMAND...: tries it until it succeeds, for two minutes at most.
await() {
    await_within 120 "$@"
}

# await_within SECONDS COMMAND...
await_within() {
    deadline=$(($(date +%s) + $1))
    shift
    until "$@"; do
        [ "$(date +%s)" -lt "$deadline" ] || return
        sleep 0.1
    done
}

# run_job NAME COMMAND...: COMMAND is sbatch or srun, with its options.
run_job() {
    name=$1
    shift
    briefly "$@" --time=2 "${here:?}/job" "$name" >"$name.log" 2>&1 ||
        echo "$1 exited with status $?" >>"$name.failed"
}

# The UUID of the GPU that Berth says the job was given, or "none".
granted_to() {
    index=$(cat "$1.granted")
    if [ -z "$index" ]; then
        echo none
    else
        cat "gpu/$index/uuid" 2>/dev/null || echo "GPUs $index"
    fi
}

# mismatch NAME seen|unmasked GPUS: prints what is wrong, if anything, with a job of 0 or 1 GPUS.
mismatch() {
    if [ -e "$1.failed" ] || [ ! -e "$1.done" ]; then
        echo "The job did not run to its end."
        cat "$1.log" "$1.failed" 2>/dev/null
        return
    fi
    granted=$(granted_to "$1") seen=$(cat "$1.$2")
    case $3:$granted in
    0:none) [ "${seen%% (*}" = none ] && return ;;
    1:GPU-*) [ "$seen" = "$granted" ] && return ;;
    esac
    printf 'Berth granted: %s\nCUDA sees:\n%s\n' "$granted" "$seen"
}

# judge CLAIM PROBLEMS
judge() {
    if [ -z "$2" ]; then pass "$1"; else fail "$1" "$2"; fi
}

# check_job NAME GPUS CLAIM COMMAND...
check_job() {
    name=$1 gpus=$2 claim=$3
    shift 3
    if [ -n "$no_cuda" ]; then
        not_checked "$claim" "$no_cuda"
        return
    fi
    run_job "$name" "$@"
    judge "$claim" "$(mismatch "$name" seen "$gpus")"

    claim="... and CUDA sees no more after unset CUDA_VISIBLE_DEVICES"
    if [ -n "$no_fence" ]; then
        not_checked "$claim" "$no_fence"
    else
        judge "$claim" "$(mismatch "$name" unmasked "$gpus")"
    fi
}

has_reported() {
    [ -e "$1.done" ] || queue_is_empty
}

# Prints what is wrong when this many one-GPU jobs run at once.
mismatches_side_by_side() {
    : >hold
    for n in $(seq "$1"); do
        briefly sbatch --gres=gpu:1 --time=5 "$here/job" "side$n" hold >"side$n.log" 2>&1
    done
    for n in $(seq "$1"); do
        await has_reported "side$n" || break
    done
    rm hold
    for n in $(seq "$1"); do
        mismatch "side$n" seen 1
    done
    if [ "$(cat side*.granted 2>/dev/null | sort -u | wc -l)" -ne "$1" ]; then
        echo "The $1 jobs were not given $1 different GPUs."
    fi
}

# Jobs that run alone all get the first GPU, which a mistake in numbering can leave unharmed.
check_side_by_side() {
    claim="Jobs that run at the same time each compute on a GPU of their own"
    gpus=$(count_usable_gpus) cpus=$(OMP_NUM_THREADS='' nproc)
    if [ -n "$no_cuda" ]; then
        not_checked "$claim" "$no_cuda"
    elif [ "$gpus" -lt 2 ]; then
        not_checked "$claim" "There is only one GPU."
    elif [ "$cpus" -lt 2 ]; then
        not_checked "$claim" "There is only one CPU."
    else
        jobs=$((gpus < cpus ? gpus : cpus))
        judge "$claim ($jobs of $gpus GPUs)" "$(mismatches_side_by_side "$jobs")"
    fi
}

# Prints why jobs can show nothing, if so: to see no GPU means nothing where CUDA never sees one.
obstacle_to_cuda() {
    if [ "$(count_usable_gpus)" -eq 0 ]; then
        echo "Berth finds no usable GPU."
    elif ! seen=$(briefly cuda-check --list 2>&1) || [ "${seen#GPU-}" = "$seen" ]; then
        echo "CUDA does not work even outside a job: $seen"
    fi
}

check_jobs() {
    section Jobs
    if ! start_cluster cluster; then
        fail "A private cluster starts" "$(cat up.out)"
        return
    fi
    # What follows the first paragraph is advice on using the cluster.
    while IFS= read -r line && [ -n "$line" ]; do
        printf '  %s\n' "$line"
    done <up.out
    echo
    judge "A private cluster starts and runs a job" "$(briefly srun true 2>&1 || echo "srun failed")"
    no_cuda=$(obstacle_to_cuda)
    check_job sbatch-1 1 "sbatch: a job with one GPU computes on the one that it was granted" \
        sbatch --wait --gres=gpu:1
    check_job srun-1 1 "srun: a job with one GPU computes on the one that it was granted" \
        srun --gres=gpu:1
    check_job sbatch-0 0 "sbatch: a job without a GPU sees none" sbatch --wait
    check_job srun-0 0 "srun: a job without a GPU sees none" srun
    check_side_by_side
}
