test_an_address_that_pip_would_misread_is_refused["https://a.test"]:
- 'error: TMP/user/.pip/pip.conf: `index-url` has quotes, a comment or an unusual space in its value, which pip takes for a part of the address | fix: correct that file, since it may say where packages are to come from'
test_an_address_that_pip_would_misread_is_refused[\xa0https://a.test]:
- 'error: TMP/user/.pip/pip.conf: `index-url` has quotes, a comment or an unusual space in its value, which pip takes for a part of the address | fix: correct that file, since it may say where packages are to come from'
'test_an_address_that_pip_would_misread_is_refused[https://a.test  # ours]':
- 'error: TMP/user/.pip/pip.conf: `index-url` has quotes, a comment or an unusual space in its value, which pip takes for a part of the address | fix: correct that file, since it may say where packages are to come from'
