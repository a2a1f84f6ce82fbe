"""A Connection's login, as requests need it: headers, OAuth tokens and AWS signatures."""
