# shellcheck shell=bash
# Completes muster and muster-mpi from their own --help. File names are left to the shell.

_muster() {
    local program=$1 current=$2 previous=$3 choices=
    local -a command=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
    COMPREPLY=()
    [[ " ${command[*]} " == *" -- "* ]] && return
    case ${command[0]-} in
    array | trace) command=("${command[@]:0:2}") ;;
    *) command=("${command[@]:0:1}") ;;
    esac
    local help
    help=$("$program" "${command[@]}" --help 2>/dev/null) || return
    help=${help%%Examples:*}

    if [[ $help == *$'\nCommands:\n'* ]]; then
        choices=$(sed -n 's/^  \([a-z]\+\) .*/\1/p' <<<"$help" | uniq)
    elif [[ $current == -* ]]; then
        choices="--help $(sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p' <<<"$help")"
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        # Such as "--layout a|b|c". A FORMAT is one that `muster formats` lists for this half.
        choices=$(sed -n "s/^  \(-., \)\?$previous \([^ ]*|[^ ]*\|FORMAT\).*/\2/p" <<<"$help" | tr '|' ' ')
        if [[ $choices == FORMAT ]]; then
            choices=$("${program%-mpi}" formats --columns "kind,format,$([[ $previous == --to ]] && echo writes || echo reads)" |
                awk -v half="${command[0]}" '($1 == half || half !~ /array|trace/) && $3 == "yes" { print $2 }')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _muster muster muster-mpi
