"""Pretend buses and drivers: trees like the kernel's, which only one command can see."""
import os
import stat

KFD = "sys/devices/virtual/kfd/kfd/topology/nodes"
VENDORS = {"nvidia": "0x10de", "amd": "0x1002", "intel": "0x8086"}


class Tree:
    """What is written here shows at once, also to a command that is running. Needs root."""

    def __init__(self, top):
        self.top = top
        for folder in ("sys/bus/pci/devices", "sys/class/drm", "sys/devices/virtual", "proc/driver",
                       "dev/dri"):
            (top / folder).mkdir(parents=True)
        for name, major, minor in [("null", 1, 3), ("zero", 1, 5), ("urandom", 1, 9)]:
            self.device_file(name, major, minor)

    def prefix(self):
        """Runs a command with these in place of the machine's own."""
        folders = ("sys/bus/pci", "sys/class", "sys/devices/virtual", "proc/driver", "dev")
        script = [*(f"mount --bind {self.top}/{name} /{name}" for name in folders), 'exec "$@"']
        return ["unshare", "--mount", "sh", "-ec", "\n".join(script), "sh"]

    def write(self, name, text):
        path = self.top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")

    def link(self, name, target):
        path = self.top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(target)

    def device_file(self, name, major, minor):
        os.mknod(self.top / "dev" / name, stat.S_IFCHR | 0o666, os.makedev(major, minor))

    def nvidia_file(self, minor):
        self.device_file(f"nvidia{minor}", 195, minor)

    def card(self, pci, vendor="nvidia", driver=None, **attributes):
        for name, text in {"vendor": VENDORS[vendor], "class": "0x030200", **attributes}.items():
            self.write(f"sys/bus/pci/devices/{pci}/{name}", text)
        if driver:
            self.link(f"sys/bus/pci/devices/{pci}/driver", f"../../drivers/{driver}")

    def nvidia(self, pci, minor, uuid):
        """A card that NVIDIA's kernel module has taken."""
        self.write(f"proc/driver/nvidia/gpus/{pci}/information",
                   f"Model: \t\t Tesla T4\nGPU UUID: \t {uuid}\nDevice Minor: \t {minor}")
        self.card(pci, driver="nvidia")

    def drm(self, pci, number):
        for name, minor in (f"card{number}", number), (f"renderD{128 + number}", 128 + number):
            self.write(f"sys/bus/pci/devices/{pci}/drm/{name}/dev", f"226:{minor}")
            self.link(f"sys/class/drm/{name}/device", f"/sys/bus/pci/devices/{pci}")
            self.device_file(f"dri/{name}", 226, minor)

    def intel(self, pci, number, device):
        self.card(pci, "intel", "i915", device=device)
        self.drm(pci, number)

    def amd(self, bus, number, version=90010, peers=(), **attributes):
        """GPU `number` is KFD's node of that number, and has cardN of it too."""
        pci = f"0000:{bus:02x}:00.0"
        self.card(pci, "amd", "amdgpu", **attributes)
        self.drm(pci, number)
        if not (self.top / "dev/kfd").exists():
            self.device_file("kfd", 238, 0)
        self.write(f"{KFD}/{number}/mem_banks/0/properties", f"size_in_bytes {64 << 30}")
        for link, peer in enumerate(peers):
            self.write(f"{KFD}/{number}/io_links/{link}/properties",
                       f"type 11\nnode_to {peer}\nweight 15")
        self.write(f"{KFD}/{number}/properties",
                   f"simd_count 416\ngfx_target_version {version}\nlocation_id {bus << 8}\n"
                   f"domain 0\ndrm_render_minor {128 + number}\nunique_id {number}")
