#compdef muster muster-mpi
# Completes from the programs' own --help.

local program=$words[1] previous=$words[CURRENT-1]
local -a command=(${words[2,CURRENT-1]}) lines choices
[[ $command[1] == (array|trace) ]] && command=($command[1,2]) || command=($command[1])
local help=${"$($program $command --help 2>/dev/null)"%%Examples:*}
lines=(${(M)${(f)help}:#  [^ ]*})

if ((${words[(I)--]} && ${words[(I)--]} < CURRENT)); then
    _files
elif [[ $help == *$'\nCommands:\n'* ]]; then
    choices=(${(f)"$(print -l $lines | sed -E 's/^  (array|trace) .*/\1:Commands for \1s/; s/^  ([a-z]+) +/\1:/' | uniq)"})
    _describe command choices
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$(print -l $lines | sed -nE 's/^  (-., )?(--[a-z-]+)( [^ ]+)? */\2:/p')"})
    _describe option choices
else
    # Such as "--layout a|b|c". A FORMAT is one that `muster formats` lists for this half.
    [[ $previous == --* ]] && local value=${${${${(M)lines:#  (-?, |)$previous *}[1]}#*$previous }%% *}
    if [[ $value == *'|'* ]]; then
        compadd -- ${(s:|:)value}
    elif [[ $value == FORMAT ]]; then
        local column=reads
        [[ $previous == --to ]] && column=writes
        compadd -- $(${program%-mpi} formats --columns kind,format,$column |
            awk -v half=$command[1] '($1 == half || half !~ /array|trace/) && $3 == "yes" { print $2 }')
    else
        _files
    fi
fi
