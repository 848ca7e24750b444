#!/usr/bin/env bash
# Installs this checkout's HEAD as a systemd service. Run it as root. Run it again to renew the
# units; it then leaves the code, the settings and the data alone.
#
#   deploy/install.sh [--self-deploy]
set -euo pipefail
umask 022

root=/opt/gugabobo
home=/var/lib/gugabobo
staging=gugabobo-staging
# What the first install needs to reach PyPI, each later one needs too.
network=(PIP_INDEX_URL PIP_CERT SSL_CERT_FILE HTTPS_PROXY NO_PROXY)
checkout=$(cd "$(dirname "$0")/.." && pwd)

fail() { echo "$1" >&2; exit 1; }
in_checkout() { git -c safe.directory="$checkout" -C "$checkout" "$@"; }
add_account() {
    id "$1" >/dev/null 2>&1 || useradd --system --user-group --home-dir "$2" --shell /usr/sbin/nologin "$1"
    install -d -m 700 -o "$1" -g "$1" "$2"
}

case "$*" in "" | --self-deploy) ;; *) fail "Usage: deploy/install.sh [--self-deploy]" ;; esac
[ "$(id -u)" = 0 ] || fail "Run this as root."
for program in git make python3 runuser systemctl; do
    command -v "$program" >/dev/null || fail "Install $program first."
done
revision=$(in_checkout rev-parse HEAD)

add_account gugabobo "$home"
add_account "$staging" "/var/cache/$staging"
if getent group docker >/dev/null; then usermod --append --groups docker gugabobo; fi

install -d "$root/releases"
if [ ! -e "$root/current" ]; then
    release=$root/releases/$revision
    rm -rf "$release"
    install -d -o "$staging" -g "$staging" "$release"
    given=(PATH=/usr/local/bin:/usr/bin:/bin "HOME=/var/cache/$staging" LANG=C.UTF-8 UV_LINK_MODE=copy)
    for name in "${network[@]}"; do
        if [ -n "${!name:-}" ]; then given+=("$name=${!name}"); fi
    done
    staged() { runuser -u "$staging" -- env -i -C "$release" "${given[@]}" "$@"; }
    in_checkout archive "$revision" | staged tar -x
    staged make install
    chown -hR root:root "$release"
    chmod -R go-w "$release"
    echo "$revision" >"$release/REVISION"
    ln -sfn "$release" "$root/good"
    ln -sfn "$release" "$root/current"
fi

# Only after the install, so that it holds the network settings that worked.
if [ ! -e "$root/deploy.toml" ]; then
    install -m 600 "$checkout/deploy/deploy.toml" "$root/"
    for name in "${network[@]}"; do
        if [ -n "${!name:-}" ]; then echo "$name = '${!name}'" >>"$root/deploy.toml"; fi
    done
fi

install -m 755 /dev/stdin /usr/local/bin/gugabobo <<END
#!/bin/sh
cd $home && exec runuser -u gugabobo -- $root/current/.venv/bin/gugabobo "\$@"
END
install -m 755 /dev/stdin /usr/local/bin/gugabobo-deploy <<END
#!/bin/sh
exec $root/good/.venv/bin/gugabobo deployment run "\$@"
END

install -D -m 644 -t /etc/systemd/system "$checkout"/deploy/systemd/*
systemctl daemon-reload
systemctl enable gugabobo.service
if [ "$*" = --self-deploy ]; then systemctl enable --now gugabobo-deploy.timer; fi

echo "Installed. Next: sudo gugabobo init && sudo systemctl start gugabobo"
