# The functions of a trial's script, for any POSIX shell. The script sets wb_tag, a large random number, and
# wb_own, a folder for this run. The command's output goes to stdout, and our own words to stderr.

wb_say() { printf '\n%s %s\n' "$wb_tag" "$*" >&2; }

wb_fail() { wb_say failed "$*"; exit 1; }

# Ask for the next attachment. Only one is ever on its way, since head may read ahead.
wb_receive() {
  wb_say next
  read -r wb_size && { [ "$wb_size" = 0 ] || head -c "$wb_size"; }
}

wb_send() {
  [ -f "$2" ] || return 0
  wb_say file "$1"
  cat "$2" >&2
  wb_say sent
}

# Add a step to undo. The list is a file, so that another connection can finish what a lost one began.
wb_later() {
  wb_undo="$1
$wb_undo"
  printf %s "$wb_undo" >"$wb_own/undo"
}

# Descendants inherit the tag as a limit that Linux does not enforce, even if they detach or clear their environment.
wb_mark() { { ulimit -x "$wb_tag" || ulimit -w "$wb_tag"; } 2>/dev/null; }

wb_signal() {
  wb_found=$(grep -ls "$wb_tag" /proc/[0-9]*/limits /proc/[0-9]*/environ)
  for wb_file in $wb_found; do
    wb_file=${wb_file#/proc/}
    kill -s "$1" "${wb_file%/*}" 2>/dev/null
  done
  [ "$wb_found" ]
}

# As Ctrl-C first: shells then collect their children, which the first process of a pod may never do.
wb_end() {
  wb_signal INT || return 1
  sleep 0.2
  for wb_round in 1 2 3 4 5; do wb_signal KILL || break; done
}

wb_clean() {
  [ ! -f "$wb_own/undo" ] || . "$wb_own/undo"
  rm -rf "$wb_own" 2>/dev/null || { chmod -R u+rwx "$wb_own" && rm -rf "$wb_own"; }
}

wb_begin() {
  trap : HUP INT PIPE TERM
  trap wb_clean EXIT
  mkdir -m 700 "$wb_own" "$wb_own/tmp" || wb_fail "Cannot make a folder for the run"
}

# Run wb_command until it ends, or our standard input does.
wb_run() {
  exec 3<&0
  (
    trap '' HUP TERM
    read -r wb_line <&3
    trap '' USR1
    wb_end || { sleep 1; wb_end; }
  ) >/dev/null 2>&1 &
  wb_watcher=$!
  (wb_mark; wb_command) <"$1" 3<&-
  wb_status=$?
  kill -s USR1 "$wb_watcher" 2>/dev/null
  wait "$wb_watcher" 2>/dev/null
  wb_end
}

# The trial's PATH comes first, but never hides the program.
wb_find() {
  case $1 in
    */*)
      [ -e "$1" ] || wb_fail "Cannot start $1: no such file or directory"
      [ -f "$1" ] && [ -x "$1" ] || wb_fail "Cannot start $1: permission denied"
      ;;
    *)
      command -v "$1" >/dev/null || export PATH="${PATH:+$PATH:}$2"
      command -v "$1" >/dev/null || wb_fail "Cannot start $1: executable file not found in \$PATH"
      ;;
  esac
}
