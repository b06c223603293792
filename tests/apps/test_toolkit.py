"""Plays the VOT toolkit's part: a scripted TraX client, and the folder protocol."""

import configparser
import os
import shlex
import socket
import subprocess
from pathlib import Path

from programs import FRAMES, PATIENCE, ProgramTest, joined, numbers, rows


class Client:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.hello = self.receive("hello")[1]

    def send(self, name, *tokens):
        self.writer.write(f"@@TRAX:{name} " + "".join(f'"{token}" ' for token in tokens) + "\n")
        self.writer.flush()

    def receive(self, expected):
        line = self.reader.readline()
        assert line.isascii() and line.endswith('"\n'), line
        name, *tokens = shlex.split(line)
        assert name == f"@@TRAX:{expected}", line
        return [t for t in tokens if "=" not in t], dict(
            t.split("=", 1) for t in tokens if "=" in t
        )

    def state(self):
        (region,), properties = self.receive("state")
        assert 0 <= float(properties["confidence"]) <= 1
        return numbers(region)

    def frame(self, image, objects=1):
        self.send("frame", f"file://{image}", "ignored=1")
        return [self.state() for _ in range(objects)]


class Trax(ProgramTest):
    def connect(self, *arguments, env=None):
        # As the toolkit does: errors go into the same pipe, and the library path is emptied.
        env = {"LD_LIBRARY_PATH": ""} | (env or {})
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.server = self.start("kcf_vot", *arguments, env=env, **options)
        return Client(self.server.stdout, self.server.stdin)

    def follow(self, client):
        client.send("initialize", self.box)
        self.assert_follows([client.frame(image)[0] for image in self.images])

    def test_version_4_restarts_and_runs_backwards(self):
        client = self.connect(env={"TRAX": "1"})
        self.assertEqual(client.hello["trax.version"], "4")
        self.assertEqual(client.hello["trax.multiobject"], "1")
        self.assertEqual(client.hello["trax.channels"], "color;")
        self.follow(client)
        client.writer.write("a log line\n@@TRAX:unknown\n")
        client.send("initialize")
        client.send("initialize", joined(self.truth[-1]))
        self.assert_follows([client.frame(path)[0] for path in self.images[::-1]], self.truth[::-1])
        client.send("quit")
        self.assertEqual(self.finish(self.server), "")

    def test_asks_for_the_channel_that_is_named(self):
        client = self.connect("--trax", "--channel", "ir")
        self.assertEqual(client.hello["trax.channels"], "ir;")
        self.follow(client)
        self.assertEqual(self.finish(self.server), "")
        self.vot("--trax", "--channel=thermal", code=2, naming=["thermal", "ir"])
        self.vot(self.folder, "--channel=ir", code=2, naming=["--trax"])

    def test_objects_may_be_masks_or_polygons_and_join_late(self):
        client = self.connect("--trax")
        client.send("initialize", self.box)
        client.send("initialize", "mask:139,128,62,84,0,5208")
        self.assertEqual(client.frame(self.images[0], 2)[1], [139, 128, 62, 84])
        client.send("initialize", "540,413,580,413,580,467,540,467")
        client.frame(self.images[1], 3)
        expected = [self.truth[2], [139, 128, 62, 84], [540, 413, 40, 54]]
        self.assert_follows(client.frame(self.images[2], 3), expected)
        self.assertEqual(self.finish(self.server), "")

    def test_version_3(self):
        client = self.connect("--trax=3")
        self.assertEqual(client.hello["trax.version"], "3")
        self.assertNotIn("trax.multiobject", client.hello)
        for start in (0, 6):
            client.send("initialize", f"file://{self.images[start]}", joined(self.truth[start]))
            boxes = [client.state(), *client.frame(self.images[start + 1])]
            self.assert_follows(boxes, self.truth[start : start + 2])

    def test_a_lost_target_is_a_guess_or_empty(self):
        for setting, empty in (("guess", False), ("empty", True)):
            client = self.connect("--trax", "--lost-threshold=1", f"--when-lost={setting}")
            client.send("initialize", self.box)
            last = [client.frame(image)[0] for image in self.images][-1]
            self.assertEqual(last == [0, 0, 0, 0], empty)

    def test_the_loopback_socket(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            port = str(listener.getsockname()[1])
            server = self.start("kcf_vot", "--trax", env={"TRAX_SOCKET": port})
            with listener.accept()[0] as peer, peer.makefile("rw", encoding="utf-8") as stream:
                self.follow(Client(stream, stream))
        self.finish(server)

    def test_inherited_descriptors(self):
        (its_in, our_out), (our_in, its_out) = os.pipe(), os.pipe()
        env = {"TRAX_IN": str(its_in), "TRAX_OUT": str(its_out)}
        server = self.start("kcf_vot", "--trax", env=env, pass_fds=(its_in, its_out))
        os.close(its_in)
        os.close(its_out)
        with open(our_in) as reader, open(our_out, "w", encoding="utf-8") as writer:
            self.follow(Client(reader, writer))
        self.finish(server)

    def test_errors_end_in_quit_with_an_ascii_reason(self):
        image = f"file://{self.images[0]}"
        for messages, word in [
            ([("frame", image)], "initialize"),
            ([("initialize", "3.4e38,3.4e38,-inf,-inf")], "no area"),
            ([("initialize", image, self.box)], "--trax=3"),
            ([("initialize", self.box), ("frame", f"{image}.gone")], ".gone"),
            ([("initialize", "1" * (8 << 20))], "8 MiB"),
            ([("initialize", "1,1,9,9")] * 100_001, "limit of 100000"),
        ]:
            client = self.connect("--trax")
            for message in messages:
                client.send(*message)
            self.assertIn(word, client.receive("quit")[1]["trax.reason"])
            self.assertTrue(client.reader.read().isascii())
            self.assertEqual(self.server.wait(), 1)

    def test_every_shipped_tracker_starts(self):
        registry = configparser.ConfigParser()
        registry.read(Path(__file__).parents[2] / "src/apps/trackers.ini")
        self.assertIn("kcf", registry)
        for name in registry.sections():
            program, *arguments = shlex.split(registry[name]["command"])
            self.assertEqual(program, "kcf_vot")
            self.assertEqual(self.connect(*arguments).hello["trax.name"], "kcf")
            self.finish(self.server)


class FolderProtocol(ProgramTest):
    def test_each_query_gets_a_line_per_frame(self):
        (self.root / "frames_color.txt").write_text("".join(f"{path}\n" for path in self.images))
        (self.root / "query_obj0.txt").write_text(f"0\n{self.box}\nkey=value\n")
        (self.root / "query_late.txt").write_text(f"3\n{joined(self.truth[3])}\n")
        self.vot()
        self.assert_follows(rows(self.root / "output_obj0.txt"))
        late = rows(self.root / "output_late.txt")
        self.assertEqual(late[:3], [[0]] * 3)
        self.assert_follows(late[3:], self.truth[3:])
        self.assertEqual(len(rows(self.root / "output_late_confidence.txt")), FRAMES)
