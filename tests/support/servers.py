"""Real servers on loopback: nginx, Apache and an MIT Kerberos KDC."""

import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.programs import need

REALM = "PORTAL.TEST"
_APACHE_MODULES = Path("/usr/lib/apache2/modules")
_MODULE_PACKAGES = {"auth_gssapi": "libapache2-mod-auth-gssapi"}


def free_ports(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def open_folder():
    """A folder that Apache can still read once it has given up root, which pytest's own are not."""
    with TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def running(command, port, log, environment=None):
    """Runs a server until the block ends, which begins once it listens on `port`."""
    with log.open("a") as output:
        process = subprocess.Popen(
            command, env=os.environ | (environment or {}), stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not _listens(port):
            assert process.poll() is None, log.read_text()
            time.sleep(0.02)
        yield
    finally:
        process.terminate()
        process.wait()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def nginx(folder, port, servers):
    """`servers` is the inside of the http block; one of them listens on `port`."""
    program = need("nginx", "nginx-light")
    temporary = "".join(f"{k}_temp_path {folder}/{k};" for k in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
        events {{}}
        http {{ {temporary} access_log off; default_type text/html; {servers} }}
    """)
    return running([program, "-e", "stderr", "-c", folder / "nginx.conf"], port, folder / "nginx.log")


def apache(folder, port, modules, directives, environment=None):
    """`folder` comes from `open_folder`. The error log is apache.log in it."""
    program = need("apache2", "apache2-bin")
    loads = []
    for name in ("mpm_event", "authn_core", "authz_core", "authz_user", *modules):
        library = need(str(_APACHE_MODULES / f"mod_{name}.so"), _MODULE_PACKAGES.get(name, "apache2-bin"))
        loads.append(f"LoadModule {name}_module {library}")
    account = ["User nobody", "Group nogroup"] if os.geteuid() == 0 else []
    basics = f"""
        ServerName localhost
        Listen 127.0.0.1:{port}
        PidFile {folder}/apache.pid
        DefaultRuntimeDir {folder}
        ErrorLog {folder}/apache.log
        StartServers 1
    """
    (folder / "apache.conf").write_text("\n".join([*loads, *account, basics, directives]))
    command = [program, "-d", folder, "-f", folder / "apache.conf", "-DFOREGROUND"]
    return running(command, port, folder / "apache.log", environment)


@contextmanager
def kdc(folder, passwords):
    """A realm with these users, and HTTP/localhost in http.keytab. Gives the environment that its clients need."""
    program = need("krb5kdc", "krb5-kdc")
    (port,) = free_ports(1)
    profile = folder / "krb5.conf"
    profile.write_text(f"""
[libdefaults]
default_realm = {REALM}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_uri_lookup = false
dns_canonicalize_hostname = false
qualify_shortname = ""
udp_preference_limit = 1
[realms]
{REALM} = {{
  kdc = 127.0.0.1:{port}
  primary_kdc = 127.0.0.1:{port}
  kdc_listen = 127.0.0.1:{port}
  kdc_tcp_listen = 127.0.0.1:{port}
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
}}
[logging]
kdc = FILE:{folder}/kdc.log
""")
    environment = {
        "KRB5_CONFIG": str(profile),
        "KRB5_KDC_PROFILE": os.devnull,
        "KRB5CCNAME": f"FILE:{folder}/tickets",
        "KRB5RCACHETYPE": "none",
    }
    accounts = [f"addprinc +requires_preauth -pw {password} {user}" for user, password in passwords.items()]
    service = ["addprinc -randkey HTTP/localhost", f"ktadd -k {folder}/http.keytab HTTP/localhost"]
    for command, script in (
        ([need("kdb5_util", "krb5-kdc"), "create", "-s", "-P", "master"], []),
        ([need("kadmin.local", "krb5-admin-server")], accounts + service),
    ):
        subprocess.run(
            command, input="\n".join(script), text=True, env=os.environ | environment, check=True, capture_output=True
        )
    (folder / "http.keytab").chmod(0o644)
    with running([program, "-n"], port, folder / "kdc.log", environment):
        yield environment
