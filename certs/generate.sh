#!/usr/bin/env bash
# Development certificates, from a CA that is made on first use and then kept.
set -euo pipefail
umask 077

usage() {
  cat <<'USAGE'
usage: generate.sh [-d DIR] [server [HOST...]]          writes DIR/tls.{crt,key}
       generate.sh [-d DIR] client NAME [ORGANIZATION]  writes DIR/[ORGANIZATION.]NAME/tls.{crt,key}

DIR is certs/dev unless given, and holds ca.crt and ca.key. A server certificate covers
localhost, 127.0.0.1, zonewarden.zonewarden-system.svc and each HOST, for 90 days.
USAGE
}

fail() {
  echo "generate.sh: $1" >&2
  exit 2
}

# quietly COMMAND...: openssl reports progress on standard error, so that is shown only on failure.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$output"
}

# request KEY CSR SUBJECT
request() {
  quietly openssl ecparam -name prime256v1 -genkey -noout -out "$1"
  quietly openssl req -new -key "$1" -subj "$3" -out "$2"
}

# issue FOLDER SUBJECT EXTENSIONS
issue() {
  mkdir -p "$dir"
  scratch=$(mktemp -d "$dir/.new.XXXXXX")
  trap 'rm -r "$scratch"' EXIT
  if [ ! -e "$dir/ca.crt" ] && [ ! -e "$dir/ca.key" ]; then
    request "$scratch/ca.key" "$scratch/csr" "/CN=zonewarden-development-$(openssl rand -hex 4)"
    printf '%s\n' basicConstraints=critical,CA:TRUE keyUsage=critical,keyCertSign subjectKeyIdentifier=hash \
      >"$scratch/extensions"
    quietly openssl x509 -req -sha256 -days 1825 -in "$scratch/csr" -signkey "$scratch/ca.key" \
      -extfile "$scratch/extensions" -out "$scratch/ca.crt"
    mv "$scratch/ca.key" "$scratch/ca.crt" "$dir"
  elif [ ! -e "$dir/ca.crt" ] || [ ! -e "$dir/ca.key" ]; then
    fail "$dir has only one of ca.crt and ca.key; restore the other, or choose another folder with -d"
  fi
  request "$scratch/tls.key" "$scratch/csr" "$2"
  printf '%s\n' basicConstraints=critical,CA:FALSE keyUsage=critical,digitalSignature authorityKeyIdentifier=keyid \
    "$3" >"$scratch/extensions"
  quietly openssl x509 -req -sha256 -days 90 -in "$scratch/csr" -CA "$dir/ca.crt" -CAkey "$dir/ca.key" \
    -set_serial "0x$(openssl rand -hex 16)" -extfile "$scratch/extensions" -out "$scratch/tls.crt"
  mkdir -p "$1"
  mv "$scratch/tls.key" "$scratch/tls.crt" "$1"
  echo "wrote $1/tls.crt and tls.key, signed by $dir/ca.crt"
}

server() {
  local host names=DNS:localhost,IP:127.0.0.1,DNS:zonewarden.zonewarden-system.svc
  for host in "$@"; do
    if [[ $host =~ ^[0-9.]+$ || $host =~ ^[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*$ ]]; then
      names+=,IP:$host
    elif [[ $host =~ ^(\*\.)?[A-Za-z0-9][A-Za-z0-9.-]*$ ]]; then
      names+=,DNS:$host
    else
      fail "\"$host\" is not a DNS name or an IP address; leave out any scheme and port"
    fi
  done
  issue "$dir" /CN=zonewarden "extendedKeyUsage=serverAuth"$'\n'"subjectAltName=$names"
}

client() {
  local part
  [ $# = 1 ] || [ $# = 2 ] || fail "client takes a NAME, and optionally an ORGANIZATION"
  for part in "$@"; do
    [[ $part =~ ^[A-Za-z0-9][A-Za-z0-9:._-]{0,63}$ ]] || fail "\"$part\" must be up to 64 letters, digits and :._-"
  done
  issue "$dir/${2:+$2.}$1" "${2:+/O=$2}/CN=$1" extendedKeyUsage=clientAuth
}

dir=$(dirname "$0")/dev
if [ "${1:-}" = -d ]; then
  [ -n "${2:-}" ] || fail "-d needs a folder"
  dir=$2
  shift 2
fi
command -v openssl >/dev/null || fail "openssl is not on the PATH"
case ${1:-server} in
  server) server "${@:2}" ;;
  client) client "${@:2}" ;;
  -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
