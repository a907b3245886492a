# System administration.

mkfs mke2fs mkswap wipefs blkdiscard newfs newfs_apfs newfs_hfs newfs_msdos mkdosfs mkntfs sgdisk: {values: -t -L -n, operands: edit*, dry: --no-act -p --print}
fdisk sfdisk gdisk parted cfdisk: {operands: edit skip*, dry: -l --list -d, anywhere: {print: nothing}}
cryptsetup: {commands: {luksFormat erase luksErase luksKillSlot luksRemoveKey: {operands: edit*}}}
diskutil:
  anywhere:
    "erase* zerodisk randomdisk secureerase partitiondisk reformat": &erases {does: file.write, traits: [vital]}
    "deletevolume* deletecontainer deletelvg mergepartitions splitpartition": *erases
    "delete* resize* remove*": system.change
asr: {single_dash: true, commands: {restore: *erases}}
nvme: {commands: {format sanitize: {operands: edit skip*}}}
zfs zpool btrfs tmutil snapper timeshift:
  with: {--delete --delete-all --restore: system.change}
  anywhere: {"destroy delete* rollback labelclear thinlocalsnapshots removedestination disable": system.change}
lvm: {operands: command*}
mdadm: {with: {--zero-superblock --stop -S --create -C --remove --fail: system.change}}
dmsetup: {anywhere: {"remove* wipe_table": system.change}}
modprobe: {does: system.change, dry: -n --dry-run}
lvremove vgremove pvremove lvreduce lvresize vgreduce pvcreate swapoff umount rmmod insmod visudo grub-install: system.change
mount: {values: -t, anywhere: {"*": system.change}}
shutdown reboot halt poweroff init telinit: system.change
useradd userdel usermod adduser deluser groupadd groupdel delgroup groupmod gpasswd chpasswd chsh: system.change
sysadminctl: {does: system.change, single_dash: true, dry: -secureTokenStatus, anywhere: {status: nothing}}
dseditgroup: {values: -o, with: {-o=edit -o=delete -o=create: system.change}}
fdesetup: {anywhere: {"disable remove* changerecovery": system.change}}
nvram: {with: {-c -d: system.change}}
tccutil: {commands: {reset: system.change}}
homectl: {commands: {remove passwd: system.change}}
passwd: {does: system.change, dry: -S --status}
dscl: {does: system.change, single_dash: true, dry: -list -read -search}
systemctl service launchctl:
  values: -p --property
  with: {"-p=*Environment* --property=*Environment*": {output: environment}}
  anywhere:
    show-environment: {output: environment}
    getenv: {output: named}
    "status show list* is-* cat print": nothing
    "stop disable mask enable restart kill poweroff reboot halt load unload bootout bootstrap remove": system.change
iptables ip6tables: {does: system.change, dry: -L -S --list}
nft ufw firewall-cmd pfctl setenforce csrutil spctl:
  {does: system.change, dry: --list-all --state --status, anywhere: {list status: nothing}}
sysctl: {with: {-w -p: system.change}}
ip: {anywhere: {add del delete flush set: system.change}}
defaults reg: {anywhere: {write delete add import: system.change}}
journalctl: {with: {--vacuum-time --vacuum-size: system.change}}
crontab: {values: -u, dry: -l, does: file.write, traits: [startup]}
at batch: {dry: -l, does: file.write, traits: [startup]}
kill pkill killall taskkill: {values: -s -u -U --user, handler: kill}
loginctl: {anywhere: {"terminate-* kill-*": system.change}}
pgrep lsof top: nothing
# BSD's `e`, and -E on macOS, put each process's whole environment on its line, so no search makes that harmless.
ps:
  values: -p -o -O -u -U -C -g -G -k -t --help --pid --ppid --sort --format --user --User --group --Group --tty
  handler: ps
  with: {"-E -o=*environ* -O=*environ* --format=*environ*": {output: secret}}
