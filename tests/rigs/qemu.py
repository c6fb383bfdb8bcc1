"""A throw-away Linux guest, for tests that need the kernel's real uinput driver, or its `vivid` capture card.

The guest is Debian's kernel and BusyBox under software emulation: no KVM, root, disk image or network. It sees the
host's files read-only at their usual paths, so the same interpreter and checkout run there. One folder is writable.
"""

import hashlib
import platform
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from tests.rigs import ROOT, CommandError, locked, run, unavailable

QEMU = "qemu-system-x86_64"
MODULES = ["virtio_pci", "9pnet_virtio", "9p", "evdev", "uinput"]
# This gives one HDMI input and one HDMI output, with no scaler, so that frames can loop from one to the other.
VIVID = "node_types=0x101 num_inputs=1 input_types=3 num_outputs=1 output_types=1 ccs_cap_mode=0 ccs_out_mode=0"
INIT = f"""\
#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /dev /host /out
mount -t proc proc /proc
mount -t devtmpfs dev /dev
for module in {" ".join(MODULES)}; do modprobe $module; done
modprobe vivid {VIVID}
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,ro,cache=loose host /host
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 out /out
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
mount -t devtmpfs dev /host/dev
mkdir /host/dev/scratch
mount -t tmpfs scratch /host/dev/scratch
sh /out/job.sh >/out/log 2>&1
echo $? >/out/status
sync
poweroff -f
"""


def require():
    """Skip, or fail in CI, unless this machine can run the guest."""
    if sys.platform != "linux" or platform.machine() != "x86_64":
        unavailable("the QEMU guest runs this machine's own Python, so it needs x86-64 Linux")
    if not shutil.which("apt-get"):
        unavailable("the QEMU guest is built from Debian's packages, and there is no apt-get here")
    if not (shutil.which(QEMU) and shutil.which("v4l2-ctl")):
        unavailable("QEMU or v4l2-ctl is missing: sudo apt install qemu-system-x86 libevdev2 v4l-utils")


def run_in_guest(command, out, environment):
    """Boot, run `command` as root in the checkout with the folder `out` writable, and give (status, output)."""
    require()
    image = _image()
    variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/dev/scratch", "TMPDIR": "/dev/scratch"}
    assignments = [f"{name}={value}" for name, value in (variables | environment).items()]
    job = ["chroot", "/host", "/usr/bin/env", "-i", "-C", ROOT, *assignments, *command]
    (out / "job.sh").write_text(f"mount --bind /out {shlex.quote(f'/host{out}')}\n{shlex.join(map(str, job))}\n")
    (out / "status").unlink(missing_ok=True)
    run(
        QEMU,
        *("-accel", "tcg", "-cpu", "max", "-smp", "1", "-m", "1024"),
        *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none"),
        *("-kernel", image / "vmlinuz", "-initrd", image / "initrd", "-serial", "file:console"),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off"),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
        *("-virtfs", "local,path=.,mount_tag=out,security_model=none"),
        cwd=out,
    )
    # QEMU's own status says nothing about the job's.
    if not (out / "status").exists():
        raise CommandError(f"the guest did not finish its job:\n{(out / 'console').read_text(errors='replace')}")
    return int((out / "status").read_text()), (out / "log").read_text(errors="replace")


def _image():
    """The folder with the guest's kernel and initramfs, built on first use."""
    cache = ROOT / ".cache"
    cache.mkdir(exist_ok=True)
    image = cache / f"guest-{hashlib.sha256(INIT.encode()).hexdigest()[:12]}"
    with locked(cache / "guest.lock"):
        if not image.exists():
            with tempfile.TemporaryDirectory(dir=cache) as work:
                _build(Path(work)).rename(image)
    return image


def _build(work):
    debian = _unpack_debian(work)
    busybox = next(debian.glob("**/bin/busybox"))
    modules = next(debian.glob("**/lib/modules/*"))
    run(busybox, "depmod", "-b", modules.parents[2], modules.name)

    tree = work / "tree"
    wanted = {"modules.dep"}
    for line in (modules / "modules.dep").read_text().splitlines():
        module, *needs = line.replace(":", "").split()
        if Path(module).name.partition(".")[0] in (*MODULES, "vivid"):
            wanted.update([module, *needs])
    copies = {modules / name: tree / "lib/modules" / modules.name / name for name in wanted}
    for source, target in (copies | {busybox: tree / "bin/busybox"}).items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)

    image = work / "image"
    image.mkdir()
    listing = "".join(f"{path.relative_to(tree)}\n" for path in sorted(tree.rglob("*")))
    run(busybox, "cpio", "-o", "-H", "newc", "-F", image / "initrd", input=listing, cwd=tree)
    shutil.copy(next(debian.glob("boot/vmlinuz-*")), image / "vmlinuz")
    return image


def _unpack_debian(work):
    """Fetch the current kernel and BusyBox, and unpack them without installing either."""
    try:
        kernel = re.search(r"Depends: (linux-image-\S+)", run("apt-cache", "depends", "linux-image-amd64").stdout)
        if not kernel:
            raise CommandError("apt knows no linux-image-amd64")
        run("apt-get", "download", kernel[1], "busybox-static", cwd=work)
    except CommandError as error:
        unavailable(f"the guest's kernel could not be fetched. On Debian, run sudo apt-get update. {error}")
    for package in work.glob("*.deb"):
        run("dpkg", "-x", package, work / "debian")
    return work / "debian"
