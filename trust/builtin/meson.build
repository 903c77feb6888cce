fs = import('fs')
builtin_texts = configuration_data()
foreach exponent : ['16', '20', '24']
  builtin_texts.set('PARAMETERS_' + exponent, fs.read('periods-' + exponent + '.params'))
  builtin_texts.set('PROOF_' + exponent, fs.read('periods-' + exponent + '.params.proof'))
endforeach
configure_file(input: 'texts.hpp.in', output: 'texts.hpp', configuration: builtin_texts)
library_sources += files('builtin.cpp')
