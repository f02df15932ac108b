(string) @verbatim
(number) @number
