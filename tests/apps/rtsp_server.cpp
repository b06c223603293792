// rtsp_server PORT USER PASSWORD PIPELINE serves rtsp://127.0.0.1:PORT/camera until it is killed.
// It prints its port once it listens; with 0 the system chooses one.

#include <gst/rtsp-server/rtsp-server.h>

#include <cstdio>

int main(int argc, char** argv) {
  gst_init(nullptr, nullptr);
  if (argc != 5) return 2;
  GstRTSPServer* server = gst_rtsp_server_new();
  gst_rtsp_server_set_address(server, "127.0.0.1");
  gst_rtsp_server_set_service(server, argv[1]);

  GstRTSPAuth* authentication = gst_rtsp_auth_new();
  gst_rtsp_auth_add_basic(
      authentication, gst_rtsp_auth_make_basic(argv[2], argv[3]),
      gst_rtsp_token_new(GST_RTSP_TOKEN_MEDIA_FACTORY_ROLE, G_TYPE_STRING, "viewer", nullptr));
  gst_rtsp_server_set_auth(server, authentication);

  GstRTSPMediaFactory* camera = gst_rtsp_media_factory_new();
  gst_rtsp_media_factory_set_launch(camera, argv[4]);
  gst_rtsp_media_factory_add_role(camera, "viewer", GST_RTSP_PERM_MEDIA_FACTORY_ACCESS,
                                  G_TYPE_BOOLEAN, TRUE, GST_RTSP_PERM_MEDIA_FACTORY_CONSTRUCT,
                                  G_TYPE_BOOLEAN, TRUE, nullptr);
  gst_rtsp_mount_points_add_factory(gst_rtsp_server_get_mount_points(server), "/camera", camera);

  if (gst_rtsp_server_attach(server, nullptr) == 0) return 1;
  std::printf("%d\n", gst_rtsp_server_get_bound_port(server));
  std::fflush(stdout);
  g_main_loop_run(g_main_loop_new(nullptr, FALSE));
}
