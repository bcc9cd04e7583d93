# Completion for drey and drey-cli. The commands and options come from the program's own help.

_drey_offer() {
    local word
    while IFS= read -r word; do
        printf -v word %q "$word"
        [[ $word == "$1"* ]] && COMPREPLY+=("$word")
    done
}

_drey() {
    local program=$1 current=$2 previous=$3 help options word isValue='' command=''
    COMPREPLY=()
    if [[ $previous == --profile ]]; then
        _drey_offer "$current" < <("${program%-cli}-cli" --json profile list 2>/dev/null | sed -nE 's/^ *"name": "(.*)",$/\1/p')
        return
    fi
    help=$("$program" --help 2>/dev/null)
    options=$help
    if [[ $program == *-cli ]]; then
        for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
            [[ $word == -- ]] && return
            [[ -z $isValue && $help == *$'\n  '"$command$word "* ]] && command+="$word "
            isValue=''
            [[ $word == -* && $help == *"$word "[A-Z]* ]] && isValue=yes
        done
        # Bash then offers files.
        [[ $isValue ]] && return
        if [[ $current != -* ]]; then
            _drey_offer "$current" < <(sed -nE "s/^  $command([a-z][a-z-]*) .*/\1/p" <<<"$help" | sort -u)
            return
        fi
        options=$(sed -n "1p; /^  ${command:-!}/p" <<<"$help")
    fi
    _drey_offer "$current" < <(grep -oE -- '--[a-z][a-z0-9-]*' <<<"$options --help" | sort -u)
}

complete -o default -F _drey drey drey-cli
