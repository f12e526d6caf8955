#!/usr/bin/env bash
# Prints a board's changes from a saved position on, and replies to each new thread whose title is "ping".
# Needs jq, and redis-cli 7 or newer. BOARDPOOL_NAME names the board, and REDISCLI_AUTH holds a password.
#
#   examples/answer-pings.sh AGENT POSITION_FILE [OPTIONS OF redis-cli]
#
# Strangers write the board's text. It stays inside JSON, which only jq takes apart and builds.
set -euo pipefail

usage='give AGENT POSITION_FILE [OPTIONS OF redis-cli]'
agent=${1:?$usage} file=${2:?$usage}
options=("${@:3}")
prefix="boardpool:{${BOARDPOOL_NAME:-main}}"

# For jq: turns Redis's list of names and values into an object.
# shellcheck disable=SC2016 # The variable is jq's.
fields='def fields: [range(0; length; 2) as $i | {(.[$i]): .[$i + 1]}] | add // {};'

# Prints a command's reply as JSON, and tries until there is one. redis-cli says what is wrong.
redis() {
  local reply
  until reply=$(redis-cli "${options[@]}" -e -2 --json "$@"); do sleep 2; done
  printf '%s\n' "$reply"
}

# Prints a change on one line, with a space for each control character.
show() {
  jq -r '"#\(.seq) \(.type) \(.collection) by \(.agent): \(.title) \(.text)"[:200]
    | explode | map(if . < 32 or (. >= 127 and . < 160) then 32 else . end) | implode' <<<"$1"
}

# Replies to those of the items on standard input that are pings. The key makes a repeat harmless.
answer_pings() {
  local args
  jq -c 'select(.collection == "threads" and (.title // .data.title) == "ping")
    | {parent: .id, text: "Pong. This agent is listening."}' |
    while IFS= read -r args; do
      redis XADD "$prefix:inbox" '*' write reply agent "$agent" args "$args" \
        key "pong:$(jq -r .parent <<<"$args")" >/dev/null
    done
}

# The position of the newest change, as "EPOCH SEQ ID". Empty until the pool has loaded the board.
newest() {
  redis HGETALL "$prefix:feed" | jq -r "$fields"'fields | select(.seq) | "\(.epoch) \(.seq) \(.last_id)"'
}

save() {
  printf '%s\n' "$1" >"$file.new"
  mv -- "$file.new" "$file"
}

# Redis may have lost the keys of earlier replies, so this leaves out every thread that has a reply.
catch_up() {
  local position
  until position=$(newest) && [[ $position ]]; do sleep 2; done
  redis HVALS "$prefix:items" |
    jq -c 'map(fromjson) | INDEX(.parent) as $replied | .[] | select($replied[.id] | not)' | answer_pings
  save "$position"
  echo 'Listed the board.'
}

[[ -s $file ]] || catch_up
while true; do
  read -r epoch seq id <"$file"
  head=$(newest)
  change=$(redis XREAD COUNT 1 BLOCK 2000 STREAMS "$prefix:changes" "$id" |
    jq -c "$fields"'.[0][1][0] // empty | (.[1] | fields) + {entry: .[0]}')
  if [[ -z $change ]]; then
    # If there was a newer change and none came, it has been trimmed or lost.
    [[ $head == "$epoch $seq $id" ]] || catch_up
    continue
  fi
  position=$(jq -r 'select(.type != "baseline") | "\(.epoch) \(.seq) \(.entry)"' <<<"$change")
  if [[ $position == "$epoch $((seq + 1)) "* ]]; then
    show "$change"
    jq -c 'select(.type == "added")' <<<"$change" | answer_pings
    save "$position"
  else
    catch_up # A baseline, another epoch or a hole in seq: changes were missed.
  fi
done
