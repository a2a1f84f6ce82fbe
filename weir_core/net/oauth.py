from weir_core.logins.oauth import basic_authorization as basic_authorization
