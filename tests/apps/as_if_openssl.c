/* Loaded before FFmpeg, it makes that say that it was built with OpenSSL. */

__attribute__((visibility("default"))) const char* avformat_configuration(void) {
  return "--enable-openssl";
}
