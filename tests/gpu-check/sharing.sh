# shellcheck shell=sh
# Parts of one GPU, in a private cluster of its own. Each job has a quarter of it.

capped="A job that goes over its share of memory is stopped"
spared="... and its neighbour goes on"
counted="sacct has the neighbour's utilisation, memory and energy"
served="MPS holds a job to its threads and memory, even with its variables unset"
cleared="... and its daemon is stopped afterwards"

write_sharing_conf() {
    mkdir etc
    echo AutoDetect=nvml >etc/gres.conf
    cat >etc/slurm.conf <<END
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
GresTypes=gpu,mps
NodeName=check CPUs=4 Gres=gpu:1,mps:100
PartitionName=check Nodes=ALL Default=YES
END
}

# Prints why these checks can show nothing, if so.
obstacle_to_sharing() {
    obstacle_to_cuda
    if [ ! -e gpu/0/problem ]; then
        return
    elif [ "$(cat gpu/0/problem gpu/0/mig_profile)" != "$(printf 'null\nnull')" ]; then
        echo "The first GPU is unusable, or is divided by MIG."
    elif [ "$(number_or_null "$(cat gpu/0/memory_mib)")" = null ] ||
        [ "$(cat gpu/0/memory_mib)" -lt 3800 ]; then
        echo "The first GPU is not known to have 4 GB of memory."
    fi
}

# submit NAME GRES COMMAND: prints the job's id. Its output goes to NAME.out.
submit() {
    briefly sbatch --parsable --time=2 --output="$1.out" --gres="$2" --wrap "$3" 2>"$1.err"
}

state_of() {
    sacct -nPX -j "$1" -o State 2>&1
}

has_ended() {
    case $(state_of "$1") in PENDING | RUNNING | COMPLETING) return 1 ;; esac
}

# has NAME TEXT: whether the job's output has it.
has() {
    case $(cat "$1.out" 2>/dev/null) in *"$2"*) ;; *) return 1 ;; esac
}

# describe NAME ID
describe() {
    echo "Job $2 is $(state_of "$2"), and said:"
    cat "$1.out" "$1.err" 2>/dev/null
}

# figure ID NAME sstat|sacct: an item of its script's TRESUsageInTot, with any size in bytes.
figure() {
    items=,$("$3" -nP --noconvert -j "$1.batch" -o TRESUsageInTot 2>/dev/null)
    case $items in *",$2="*) items=${items#*",$2="} ;; *) items=0 ;; esac
    echo "${items%%,*}"
}

is_measured() {
    [ "$(figure "$1" gres/gpumem sstat)" -gt 0 ] || has_ended "$1"
}

means_of() {
    for word in $(scontrol show job "$1"); do
        case $word in GpuEnforcement=*) echo "${word#*=}" ;; esac
    done
}

check_accounting() {
    mib=$(($(figure "$1" gres/gpumem sacct) / 1048576))
    util=$(figure "$1" gres/gpuutil sacct) joules=$(figure "$1" energy sacct)
    found="It allocated 64 MiB beside its context. sacct has $mib MiB, $util% and $joules J."
    if [ "$mib" -lt 64 ] || [ "$mib" -gt "$share" ] || [ "$util" -lt 1 ]; then
        fail "$counted" "$found"
    elif [ "$joules" -lt 1 ]; then
        not_checked "$counted" "$found" "Not every GPU tells its power; the rest is right."
    else
        pass "$counted" "$found"
    fi
}

# With the driver's limit the allocation fails; otherwise the job is ended.
check_cap() {
    : >hold
    neighbour=$(submit neighbour "gpumem:${share}M" "cuda-check --work 64 hold")
    await_within "${PATIENCE_S:-30}" is_measured "$neighbour"
    greedy=$(submit greedy "gpumem:${share}M" "cuda-check --work $((share + 256)) hold")
    await_within "${PATIENCE_S:-30}" has_ended "$greedy"
    if [ "$(state_of "$greedy")" = OUT_OF_MEMORY ] && has greedy "its share is $share MiB"; then
        pass "$capped" "It was ended. In force: $(means_of "$neighbour")"
    elif has greedy refused; then
        pass "$capped" "Its allocation failed. In force: $(means_of "$neighbour")"
    else
        fail "$capped" "$(describe greedy "$greedy")"
    fi
    was=$(state_of "$neighbour")
    rm hold
    await has_ended "$neighbour"
    if [ "$was" = RUNNING ] && [ "$(state_of "$neighbour")" = COMPLETED ]; then
        pass "$spared"
    else
        fail "$spared" "$(describe neighbour "$neighbour")"
    fi
    check_accounting "$neighbour"
}

# A client of MPS is told of only as many multiprocessors as it may use.
check_mps() {
    if ! command -v nvidia-cuda-mps-control >/dev/null; then
        not_checked "$served" "There is no nvidia-cuda-mps-control in PATH."
        return
    fi
    all=$(CUDA_VISIBLE_DEVICES=0 CUDA_DEVICE_ORDER=PCI_BUS_ID briefly cuda-check --processors)
    job=$(submit mps mps:25 "unset CUDA_MPS_ACTIVE_THREAD_PERCENTAGE
        cuda-check --processors >processors; cuda-check --work $((share + 256))")
    await has_ended "$job"
    some=$(number_or_null "$(cat processors 2>/dev/null)") all=$(number_or_null "$all")
    found="It has $some of $all multiprocessors."
    if [ "$some" != null ] && [ "$all" != null ] && [ $((some * 2)) -le "$all" ] &&
        has mps refused; then
        pass "$served" "$found"
    else
        fail "$served" "$found" "$(describe mps "$job")"
    fi
    set -- shared/berth-mps-*
    judge "$cleared" "$([ ! -e "$1" ] || echo "$1 is still there.")"
}

check_sharing() {
    section Sharing
    obstacle=$(obstacle_to_sharing)
    if [ -n "$obstacle" ]; then
        for claim in "$capped" "$counted" "$served"; do
            not_checked "$claim" "$obstacle"
        done
        return
    fi
    share=$(($(cat gpu/0/memory_mib) / 4))
    stop_cluster
    write_sharing_conf
    if start_cluster shared --conf "$PWD/etc/slurm.conf" --node check; then
        check_cap
        check_mps
    else
        fail "A private cluster starts from Slurm's files" "$(cat up.out)"
    fi
}
