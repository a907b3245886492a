# Library calls that a scan follows beyond those of effects/code/calls.yaml, in the same form.

python:
  socket: [socket.socket, socket.create_connection, asyncio.open_connection]
  channel: [smtplib.SMTP, smtplib.SMTP_SSL, client.HTTPSConnection, client.HTTPConnection, ftplib.FTP, ftplib.FTP_TLS,
            websocket.create_connection, websockets.connect]
  look-up: [socket.gethostbyname, socket.getaddrinfo, resolver.resolve]
  download: [request.urlretrieve]
  run: [pty.spawn, os.execv, os.execl, os.execvp, os.startfile, asyncio.create_subprocess_shell]
  evaluate: [builtins.exec, builtins.eval]
  decode: [base64.b32decode, base64.b16decode, base64.a85decode, base64.decodebytes, binascii.unhexlify,
           binascii.a2b_base64, gzip.decompress, lzma.decompress, bz2.decompress]
  input: [stdin.read, stdin.readline, buffer.read]
  archive: [zipfile.ZipFile, tarfile.open]
  serialise: [json.dumps, parse.urlencode]
  pack: [shutil.make_archive]
  list: [os.listdir]
  same: [compile, .items, .values, .lower, .rstrip, .lstrip]
  format: [.format]
  glue: [.join]
  pick: [.get, .pop, .split, .partition, .group, re.search, re.match, re.findall]

javascript:
  socket: [net.connect, net.createConnection, net.Socket, tls.connect]
  channel: [https.request, http.request, WebSocket, ws]
  look-up: [dns.lookup, dns.resolve, dns.resolve4, dns.resolveTxt]
  evaluate: [vm.runInThisContext, vm.runInNewContext, vm.runInContext, vm.Script]
  decode: [zlib.inflateSync, zlib.gunzipSync]
  buffer: [Buffer.from]
  input: [stdin.text]
  list: [readdirSync, readdir]
  serialise: [JSON.stringify]
  same: [URL]
  glue: [.join]
  pick: [.get, .split, .match]
