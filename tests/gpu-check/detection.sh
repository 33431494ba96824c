# shellcheck shell=sh
# `berth gpus` against nvidia-smi. What each says of a GPU is kept in a folder, a file for each key.

# Berth's go in gpu/INDEX. Its JSON has a key on each line, indented by 6 for a GPU's own.
read_berth_gpus() {
    gpu_count=0
    briefly berth gpus --json >gpus.json 2>gpus.err || return
    while IFS= read -r line; do
        case $line in '      "'*) ;; *) continue ;; esac
        key=${line#*\"} value=${line#*: }
        key=${key%%\"*} value=${value%,}
        value=${value#\"}
        if [ "$key" = index ]; then
            folder=gpu/$value gpu_count=$((gpu_count + 1))
            mkdir -p "$folder"
        fi
        printf '%s\n' "${value%\"}" >"$folder/$key"
    done <gpus.json
}

count_usable_gpus() {
    count=0
    for file in gpu/*/problem; do
        [ -e "$file" ] && [ "$(cat "$file")" = null ] && count=$((count + 1))
    done
    echo "$count"
}

# What nvidia-smi does not know it gives as "N/A" or the like, where Berth has null.
number_or_null() {
    case $1 in "" | *[!0-9]*) echo null ;; *) echo "$1" ;; esac
}

# --query-gpu has no field for this.
smi_minor() {
    briefly nvidia-smi -q -i "$1" | while read -r line; do
        case $line in "Minor Number"*) echo "${line##* }" ;; esac
    done
}

# "00000000:0B:00.0" as "0000:0b:00.0".
kernel_pci() {
    case $1 in
    *:*:*) printf '%04x:%s\n' "0x${1%%:*}" "${1#*:}" | tr A-F a-f ;;
    *) echo null ;;
    esac
}

# nvidia-smi's go in smi/UUID.
read_smi_gpus() {
    briefly nvidia-smi --query-gpu=uuid,pci.bus_id,memory.total,name \
        --format=csv,noheader,nounits >smi.csv 2>&1
    smi_count=0
    while IFS=, read -r uuid pci memory name; do
        case $uuid in GPU-*) ;; *) continue ;; esac
        smi_count=$((smi_count + 1))
        mkdir -p "smi/$uuid"
        printf '%s\n' "${name# }" >"smi/$uuid/name"
        kernel_pci "${pci# }" >"smi/$uuid/pci"
        number_or_null "${memory# }" >"smi/$uuid/memory_mib"
        number_or_null "$(smi_minor "$uuid")" >"smi/$uuid/minor"
    done <smi.csv
}

# differences BERTH_FOLDER SMI_FOLDER
differences() {
    for key in name pci minor memory_mib; do
        ours=$(cat "$1/$key") theirs=$(cat "$2/$key")
        # Berth rounds memory down, and nvidia-smi may round it up.
        [ "$key" = memory_mib ] && [ "$ours" != null ] && [ "$theirs" = $((ours + 1)) ] && continue
        [ "$ours" = "$theirs" ] || echo "$key: Berth has $ours, and nvidia-smi has $theirs"
    done
}

compare_gpu() {
    uuid=$(cat "gpu/$1/uuid")
    claim="GPU $1 has the name, UUID, PCI address, minor and memory that nvidia-smi gives"
    if [ ! -d "smi/$uuid" ]; then
        fail "$claim" "nvidia-smi has no GPU with the UUID $uuid"
    elif found=$(differences "gpu/$1" "smi/$uuid") && [ -n "$found" ]; then
        fail "$claim" "$found"
    else
        pass "$claim"
    fi
}

compare_with_smi() {
    claim="Berth finds as many GPUs as nvidia-smi"
    if ! command -v nvidia-smi >/dev/null; then
        not_checked "Berth finds the GPUs that nvidia-smi does" "There is no nvidia-smi in PATH."
        return
    fi
    read_smi_gpus
    if [ "$gpu_count" -ne "$smi_count" ]; then
        fail "$claim" "Berth finds $gpu_count, and nvidia-smi finds $smi_count:" "$(cat smi.csv)"
    elif [ "$gpu_count" -eq 0 ]; then
        not_checked "$claim" "Neither finds a GPU. nvidia-smi says:" "$(cat smi.csv)"
    else
        pass "$claim"
    fi
    for index in $(seq 0 $((gpu_count - 1))); do
        compare_gpu "$index"
    done
}

check_detection() {
    section Detection
    briefly berth gpus 2>&1 | indent '  '
    echo
    if ! read_berth_gpus; then
        fail "berth gpus answers" "$(cat gpus.err)"
        return
    fi
    if [ "$gpu_count" -eq 0 ]; then
        not_checked "Every GPU is usable" "Berth finds no GPU; it says why above."
    elif [ "$(count_usable_gpus)" -eq "$gpu_count" ]; then
        pass "Every GPU is usable"
    else
        fail "Every GPU is usable" "Berth says above what is wrong."
    fi
    compare_with_smi
}
