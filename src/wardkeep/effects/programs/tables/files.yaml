# File and text tools, and archives.

rm grm srm:
  operands: unlink*
  with: {-r -R --recursive: {operands: delete*}}
unlink: {operands: unlink*}
shred: {values: -n -s, operands: wipe*, with: {-u --remove: {operands: unlink*}}}
rimraf del-cli: {handler: delete_matching, dry: --dry-run}
trash trash-put rip: {operands: delete*, dry: --dry-run}
gio: {commands: {trash remove: {operands: delete*, with: {--empty: cloud.destroy}}}}
trash-empty trash-rm: {does: cloud.destroy, dry: --dry-run}
rmdir: {operands: list*}  # It removes only empty folders.
truncate: {values: -s --size -r, operands: wipe*}
touch: {values: -d -t -r, operands: touch*}
mkfifo: {values: -m, operands: write*}  # What comes out of it is not known.
mkdir: {values: -m --mode, handler: mkdir}
chmod chown chgrp chattr setfacl:
  operands: skip touch*
  with: {-R --recursive: {operands: skip own*}, -x -w -r: {operands: touch*}}
cp gcp ditto: {values: -t --target-directory -S --suffix, handler: copy}
install: {values: -t -m -o -g --mode --owner --group, handler: copy, with: {-d: {operands: folder*}}}
mv gmv: {values: -t --target-directory -S --suffix, handler: move}
ln: {values: -t --target-directory, handler: link}
robocopy: {handler: robocopy}
rename prename: {operands: skip touch*, dry: -n --no-act --nono}
gcc g++ cc c++ clang clang++ rustc: {single_dash: true, options: {-o: touch}}
dd: {handler: dd}
tee sponge: {handler: tee}
mktemp: {values: -p --suffix, handler: mktemp}
patch:
  values: -p --strip -F --fuzz -r --reject-file -B -z -V -D -g
  options: {-d --directory: dir, -i --input: load, -o --output: write}
  dry: --dry-run
  operands: edit load
  handler: patch

echo: {handler: echo}
printf: {handler: printf}
pwd dirname basename realpath readlink: {handler: path_part}
which: {handler: which}
whoami: {handler: whoami}
date uuidgen hostname uname nproc id seq: {does: nothing, output: name}
": true false": {does: nothing, output: none}
"test [ sleep wait type hash ulimit umask jobs disown break continue yes clear": {does: nothing, output: quiet}
printenv: {does: nothing, output: variables}

ls exa eza lsd: {operands: list*, output: listing}
stat file du df tree lsattr getfacl: {values: -L -I -c --format, operands: list*, output: quiet}
find gfind: {handler: find}
fd fdfind: {values: -e --extension -t --type -d --max-depth -E --exclude, handler: fd}

cat: {handler: cat}
head tail: {values: -n -c --lines --bytes, operands: read*, output: filter}
sort: {values: -k -t -S -T, options: {-o --output: write, --compress-program: line}, operands: read*, output: filter}
uniq: {values: -f -s -w, operands: read write, output: filter}
tac nl less more bat batcat view strings od hexdump rev paste column fold fmt expand comm join zcat zless pr iconv:
  {operands: read*, output: text}
cut: {values: -d -f -c -b, handler: cut}
tr:
  does: nothing
  output: text
  anywhere: {"*=*": {output: text}, '\0 \000 \r [[]:upper:] a-z a-f': {output: filter}}
diff colordiff sdiff: {values: -U -x --exclude, operands: tree*}
wc cmp md5 md5sum shasum sha1sum sha256sum sha512sum cksum: {operands: read*, output: quiet}
base64 base32 xxd uudecode:
  values: -w -l -s -c
  options: {-o --output: write, -i --input: read}
  operands: read*
  output: text
  with: {-d -D --decode -r: {output: fetched}}
openssl: {single_dash: true, options: {-in: read, -out: write}, does: nothing, with: {-d: {output: fetched}}}

grep egrep fgrep zgrep:
  values: -e --regexp -A -B -C -m --include --exclude --exclude-dir -d
  options: {-f --file: load}
  operands: skip read*
  output: filter
  handler: search
rg ag ack:
  values: -e --regexp -A -B -C -m -g --glob --iglob -t --type -T -r --replace -M -j --max-depth
  options: {-f --file: load, --pre: line}
  operands: skip tree*
  output: filter
  handler: search
sed gsed:
  values: -e --expression -l
  options: {-f --file: load}
  handler: edit_stream
awk gawk mawk: {values: -F -v -i, options: {-f: load}, handler: edit_stream}
sd: {operands: skip skip edit*, dry: -p --preview}
jq yq gojq:
  values: --indent
  options: {-f --from-file: load}
  operands: skip read*
  with: {-i --inplace: {operands: skip edit*}}
  anywhere: {"*.env* *.config": {output: field}}
black isort rustfmt: {values: -l --line-length --config --settings-path, operands: touch*, dry: --check --diff}
prettier gofmt goimports eslint: {values: -c --config, with: {-w --write --fix: {operands: touch*}}}
vi vim nvim nano emacs ed ex: {options: {-c --cmd: setting}, operands: edit*}

tar gtar bsdtar:
  values: -f --file -C --directory -T -X --exclude --exclude-from --exclude-ignore --transform --strip-components
  options: {-I --use-compress-program --to-command -F --info-script --new-volume-script --checkpoint-action: line}
  handler: tar
zip: {values: -P --include --exclude --exclude-from --unzip-command, handler: zip}
7z 7za 7zz: {commands: {a: {values: --exclude --exclude-from, handler: zip}, x e: {options: {-o: touch}}}}
unzip: {values: -x -P -d, dry: -l -t -v -Z, handler: unzip}
gzip gunzip bzip2 bunzip2 xz unxz zstd:
  operands: touch*
  with: {-c --stdout -l -t: {operands: read*}}

ffmpeg convert: {single_dash: true, handler: convert}
mogrify: &mogrify
  single_dash: true
  values: -resize -thumbnail -crop -extent -rotate -format -quality -density -gravity -background -fill -define
  options: {-path: touch}
  operands: edit*
  with: {-path: {operands: load*}}
magick: {handler: convert, commands: {identify: nothing, mogrify: *mogrify}}
exiftool: {single_dash: true, with: {-overwrite_original -overwrite_original_in_place: {operands: edit*}}}

# What a backup tool lets go of was the last copy.
restic rustic borg borgmatic kopia duplicity duplicacy:
  values: -r --repo -p --password-file
  dry: -n --dry-run
  anywhere: {"help snapshots list ls backup create": nothing, "forget prune delete expire remove-*": cloud.destroy}
tarsnap: {values: -f, with: {-d --nuke: cloud.destroy}}
