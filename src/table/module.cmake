add_module(table table Boost::headers OpenSSL::Crypto ZLIB::ZLIB Iconv::Iconv csv)
