add_module(table table OpenSSL::Crypto ZLIB::ZLIB Iconv::Iconv)
