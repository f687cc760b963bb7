use strict;
use warnings;
use lib 'lib';
use Register;

my %entries;
open my $file, '<:encoding(UTF-8)', $ARGV[0] or die "$ARGV[0]: $!";
while (<$file>) {
    chomp;
    my ( undef, $place ) = split /,/;
    $entries{$place}++;
}
Register::print_totals(%entries);
