#compdef @NAME@
# Completion for berth and its Slurm commands. Each lists its own options with --help=words.

local name=${words[1]:t} option entry word
local -a operands command found open

operands=(${${words[2,CURRENT-1]}:#-*})
command=($words[1])
[[ $name == berth && -n $operands ]] && command+=($operands[1])

if [[ $PREFIX == --*=* ]]; then
    option=${PREFIX%%=*}
    compset -P 1 '*='
elif [[ $PREFIX == -* ]]; then
    for entry in ${(M)${(f)"$($command --help=words 2>/dev/null)"}:#-*}; do
        if [[ $entry == *=$'\t'* ]]; then open+=("${entry/$'\t'/:}"); else found+=("${entry/$'\t'/:}"); fi
    done
    _describe -t options option found -- open -S ''
    return
elif [[ $words[CURRENT-1] == -* ]]; then
    option=$words[CURRENT-1]
fi

case "$name ${option:-$operands}" in
*' --partition' | (squeue|sinfo|sbatch|srun|salloc)' -p' | *' show partition')
    compadd -- ${(f)"$(sinfo -h -o %R 2>/dev/null)"} ;;
*' --'(nodelist|exclude) | (sbatch|srun|salloc)' -'[wx] | (squeue|scancel)' -w' | \
    'sinfo -n' | 'sacct -N' | *' show node')
    compadd -- ${(f)"$(sinfo -hN -o %N 2>/dev/null)"} ;;
*' --gres')
    found=(${(M)${(s:,:)${(f)"$(sinfo -h -o %G 2>/dev/null)"}}:#gpu*})
    compadd -S '' -- ${^${${found%%\(*}%:*}}: ;;
*' --'user(|s) | (squeue|scancel)' -u')
    _users ;;
*' '(--jobid|--jobs|-j) | (scancel|seff)' ' | *' '(show|update)' job' | \
    'scontrol '(*hold|release|requeue) | 'berth why')
    found=(${(f)"$(squeue -h --me -o '%A:%T %j' 2>/dev/null)"})
    _describe job found ;;
*)
    [[ -n $option ]] || for entry in ${(f)"$($words[1] --help=words 2>/dev/null)"}; do
        word=${entry%%$'\t'*}
        [[ $word != -* && $word == "${operands:+$operands }${word##* }" ]] &&
            found+=("${word##* }:${entry#*$'\t'}")
    done
    if [[ -n $found ]]; then _describe command found; else _files; fi ;;
esac
