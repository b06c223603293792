"""Certificates and passwords, with servers that the tests start on the loopback interface."""

import contextlib
import select
import socket
import ssl
import subprocess
import threading
import unittest

from clips import H264, PATH, encode
from programs import BIN, PATIENCE, joined, wait_until
from servers import ServerTest, send
from test_live import PASSWORD

BOX = f"-b{joined(PATH[0])}"


class Certificates(ServerTest):
    def certify(self, name, host="127.0.0.1"):
        """A server's settings, whose certificate is in `name`.pem and signs itself."""
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
            f"-keyout {name}.key -out {name}.pem -subj /CN=camera -addext subjectAltName=IP:{host}"
        )
        subprocess.run(command.split(), cwd=self.root, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.root / f"{name}.pem", self.root / f"{name}.key")
        return tls

    def behind_tls(self, tls, port=None):
        """The port of a server that passes TLS on to `port`, and a list of all that it is told."""
        listener, told = socket.create_server(("127.0.0.1", 0)), []
        self.addCleanup(listener.close)
        self.addCleanup(listener.shutdown, socket.SHUT_RDWR)

        def relay(plain):
            with contextlib.suppress(OSError), tls.wrap_socket(plain, server_side=True) as client:
                told.append(client.recv(1 << 16))
                if port is None:
                    return
                with socket.create_connection(("127.0.0.1", port)) as server:
                    server.sendall(told[-1])
                    while data := (one := select.select([client, server], [], [])[0][0]).recv(
                        1 << 16
                    ):
                        (server if one is client else client).sendall(data)

        def accept():
            with contextlib.suppress(OSError):
                while True:
                    threading.Thread(target=relay, args=[listener.accept()[0]], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        return listener.getsockname()[1], told

    def test_no_protocol_tells_an_unknown_server_anything(self):
        port, told = self.behind_tls(self.certify("own"))
        self.certify("other")
        for scheme in ("https", "rtsps", "rtmps"):
            for flags in ([], ["--ca-file=other.pem"]):
                url = f"{scheme}://me:{PASSWORD}@127.0.0.1:{port}/live/a"
                self.vot(url, BOX, *flags, code=1, naming=["certificate", "--ca-file"])
        self.assertEqual(b"".join(told), b"")

    def test_a_certificate_must_be_for_the_host(self):
        port, told = self.behind_tls(self.certify("own", host="127.0.0.2"))
        hosts = ["localhost"]
        # With OpenSSL, FFmpeg compares no address with a certificate.
        refused = self.start("kcf_vot", f"https://127.0.0.1:{port}/live/a", BOX)
        if "OpenSSL" not in refused.communicate(timeout=PATIENCE)[1]:
            hosts.append("127.0.0.1")
        for host in hosts:
            for scheme in ("https", "rtsps", "rtmps"):
                url = f"{scheme}://{host}:{port}/live/a"
                self.vot(url, BOX, "--ca-file=own.pem", code=1, naming=["certificate"])
        self.assertEqual(b"".join(told), b"")

    def test_a_named_authority_holds_for_every_part_of_a_playlist(self):
        encode(self.root / "v.m3u8", f"{H264} -g 10 -hls_time 0.4 -hls_list_size 0")
        url = self.serve(self.send_file, self.certify("own"))
        self.assert_whole(self.track(f"{url}/v.m3u8", "--ca-file=own.pem"))
        self.track(f"{url}/v.m3u8", "--ca-file=none.pem", code=1, naming=["none.pem"])

    def test_an_ffmpeg_that_would_take_any_hosts_certificate_needs_one_to_be_named(self):
        encode(self.root / "a.ts")
        tls, env = self.certify("own"), {"LD_PRELOAD": str(BIN.parent / "lib/libas_if_openssl.so")}
        port, told = self.behind_tls(tls)
        for scheme in ("https", "rtsps", "rtmps"):
            self.vot(f"{scheme}://127.0.0.1:{port}/a/b", BOX, code=1, naming=["OpenSSL"], env=env)
        self.assertEqual(told, [])
        self.assert_whole(self.track(f"{self.serve(self.send_file)}/a.ts", env=env))
        url = self.serve(self.send_file, tls)
        self.assert_whole(self.track(f"{url}/a.ts", "--ca-file=own.pem", env=env))

    def test_no_output_replaces_the_authority(self):
        self.certify("own")
        before = (self.root / "own.pem").read_bytes()
        clip = encode(self.root / "a.ts")
        self.vot(clip, BOX, "--ca-file=own.pem", "-oown.pem", code=2, naming=["own.pem"])
        self.assertEqual((self.root / "own.pem").read_bytes(), before)

    def test_no_redirect_or_playlist_leads_to_an_unknown_server(self):
        port, told = self.behind_tls(self.certify("own"))
        hidden = f"https://127.0.0.1:{port}/"
        encode(self.root / "v.m3u8", f"{H264} -hls_base_url {hidden}")
        manifest = encode(self.root / "v.mpd", H264)
        manifest.write_text(manifest.read_text().replace('="init-', f'="{hidden}init-'))
        moved = self.serve(lambda request: send(request, b"", 302, Location=f"{hidden}a.ts"))
        files = self.serve(self.send_file)
        for url in (f"{moved}/a.ts", f"{files}/v.m3u8", f"{files}/v.mpd"):
            self.vot(url, BOX, code=1, naming=["certificate"])
        self.assertEqual(b"".join(told), b"")

    @unittest.skipUnless((BIN / "rtsp_server").exists(), "GStreamer's RTSP server was not found")
    def test_a_camera_with_its_own_certificate_plays_by_rtsps(self):
        pipeline = (
            "( videotestsrc is-live=true ! video/x-raw,format=I420 "
            "! jpegenc ! rtpjpegpay name=pay0 )"
        )
        camera = self.start("rtsp_server", 0, "me", PASSWORD, pipeline)
        port, told = self.behind_tls(self.certify("own"), int(camera.stdout.readline()))
        url = f"rtsps://me:{PASSWORD}@127.0.0.1:{port}/camera"
        process = self.start("kcf_vot", url, BOX, "--ca-file=own.pem", "--format=csv", "-oout.csv")
        wait_until(lambda: len(self.written()) >= 30 or process.poll() is not None)
        self.assertNotIn("lost", self.interrupt(process))
        self.assertEqual(len(told), 1)


class Messages(ServerTest):
    def test_outputs_of_one_hosts_streams_are_named_by_their_numbers(self):
        clip = encode(self.root / "a.ts").read_bytes()
        url = self.serve(lambda request: send(request, clip))
        (self.root / "det.txt").write_text(f"1,-1,{joined(PATH[0])},1\n")
        inputs = [f"{url}/{PASSWORD}{n}.ts" for n in "ab"]
        self.kcf("mot", *inputs, *["--detections=det.txt"] * 2, "-oout")
        host = url.removeprefix("http://").replace(":", "-")
        names = sorted(path.name for path in (self.root / "out").iterdir())
        self.assertEqual(names, [f"{host}-1.txt", f"{host}-2.txt"])

    def test_none_shows_more_than_the_host(self):
        host = self.serve(lambda request: send(request, b"", 404)).removeprefix("http://")
        for place in (
            f"{PASSWORD}@{host}/clip",
            f"{PASSWORD * 20}@{host}/clip",
            f"me:two {PASSWORD} words@{host}/clip",
            f"{host}/clip?anything={PASSWORD}",
            f"{host}/clip?a=b {PASSWORD}",
            f"{host}/clip#{PASSWORD}",
            f"{host}/live/{PASSWORD}.flv",
            f"{host}/me@{PASSWORD}/clip",
            f"{host}/user=me&word={PASSWORD}",
            f"{host}/clip;session={PASSWORD}",
        ):
            url = f"http://{place}"
            for command in (
                ("kcf_vot", url, BOX),
                ("kcf_vot", url, "out.txt"),
                ("kcf_vot", f"--box={url}"),
                ("kcf", url),
                ("kcf", "flow", url, url, "-oa.flo"),
            ):
                process = self.start(*command)
                output = "".join(process.communicate(timeout=PATIENCE))
                self.assertIn(process.returncode, (1, 2), output)
                self.assertNotIn(PASSWORD, output)
