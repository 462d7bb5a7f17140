# The scanner can't tell the class GTensor from the prefix GTensor, so it is shown GTensorTensor.
s/^\(_\{0,1\}\)GTensor\(Class\)\{0,1\}$/\1GTensorTensor\2/
