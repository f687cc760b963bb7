package Register;

use strict;
use warnings;
use Encode qw(encode);

# Prints one line for each place, in UTF-8.
sub print_totals {
    my (%entries) = @_;
    print encode( 'UTF-8', "$_\t$entries{$_}\n" ) for sort keys %entries;
    return;
}

1;
