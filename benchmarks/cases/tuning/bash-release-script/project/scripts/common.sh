announce() {
  printf 'Releasing %s\n' "$1"
}
