use strict;
use warnings;
use utf8;
use Test::More tests => 3;

open my $output, '-|:encoding(UTF-8)', $^X, 'totals.pl', 't/baptisms.csv' or die $!;
my %totals = map { chomp; split /\t/ } <$output>;

is( keys %totals,      2, 'each place is listed once' );
is( $totals{'Bergen'}, 1, 'a place with one entry' );
is( $totals{'Tromsø'}, 2, 'a place with two entries' );
