from weir_core.logins.aws_login import SigV4 as SigV4
