# Completion for berth and its Slurm commands. Each lists its own options with --help=words.
# shellcheck shell=bash

# Prints what can follow an option of a command, or a subcommand's words.
_berth_values() {
    case "$1 $2" in
    *' --partition' | s[qi][un]*' -p' | s[br][au]*' -p' | 'salloc -p' | *' show partition')
        sinfo -h -o %R ;;
    *' --nodelist' | *' --exclude' | 'sbatch -'[wx] | 'srun -'[wx] | 'salloc -'[wx] | \
        'squeue -w' | 'scancel -w' | 'sinfo -n' | 'sacct -N' | *' show node')
        sinfo -hN -o %N ;;
    *' --gres') sinfo -h -o %G | tr , '\n' | sed -n 's/^\(gpu.*:\)[0-9]*\((.*\)\{0,1\}$/\1/p' ;;
    *' --user' | *' --users' | s[qc][ua]*' -u') compgen -u ;;
    *' --jobid' | *' --jobs' | *' -j' | 'scancel ' | 'seff ' | *' show job' | *' update job' | \
        'scontrol '*hold | 'scontrol release' | 'scontrol requeue' | 'berth why')
        squeue -h --me -o %A ;;
    *) return 1 ;;
    esac 2>/dev/null
}

_berth() {
    local -a words command operands=()
    local word last='' before='' candidates
    # Not COMP_WORDS, which is also split at = and :.
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
    [[ ${COMP_LINE:COMP_POINT-1:1} == ' ' ]] || { last=${words[-1]} && unset 'words[-1]'; }

    command=("$1")
    for word in "${words[@]:1}"; do
        [[ $word == -* ]] || operands+=("$word")
    done
    [[ ${1##*/} == berth && ${operands[0]-} ]] && command+=("${operands[0]}")
    if [[ $last == --*=* ]]; then
        before=${last%%=*} last=${last#*=}
    elif [[ ${words[-1]} == -* && $last != -* ]]; then
        before=${words[-1]}
    fi

    if [[ $before ]]; then
        candidates=$(_berth_values "${1##*/}" "$before")
    elif [[ $last == -* ]]; then
        candidates=$("${command[@]}" --help=words 2>/dev/null | cut -f1 | grep '^-')
    elif ! candidates=$(_berth_values "${1##*/}" "${operands[*]}"); then
        candidates=$("$1" --help=words 2>/dev/null | cut -f1 | while read -r word; do
            word=" $word" before="${operands[*]:+ ${operands[*]}} "
            [[ $word == "$before"[!-]* && ${word#"$before"} != *' '* ]] && echo "${word#"$before"}"
        done)
    fi

    COMPREPLY=()
    while read -r word; do
        # The shell replaces only $2, which is the end of the word.
        [[ $word && $word == "$last"* ]] && COMPREPLY+=("${word:${#last}-${#2}}")
    done < <(sort -u <<<"$candidates")
    [[ ${COMPREPLY[0]-} != *[=:] ]] || compopt -o nospace 2>/dev/null
    return 0
}

complete -o default -F _berth "${BASH_SOURCE[0]##*/}"
