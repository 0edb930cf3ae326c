package AI::MXLoom::Internal::Timestamp;

use v5.26;
use warnings;

# Between seconds since 1970, as `time` gives them, and the text in which they cross the ABI.

use POSIX        qw(floor);
use Scalar::Util qw(blessed);
use Time::Local  qw(timegm);

use AI::MXLoom::Internal::Encode;

use constant { FIRST_SECOND => -62_135_596_800, LAST_SECOND => 253_402_300_799, CYCLE_SECONDS => 146_097 * 86_400 };

$AI::MXLoom::Internal::Encode::ENCODER{timestamp} = sub {
    my ( undef, $time ) = @_;
    if ( blessed $time && ( my $epoch = $time->can('hires_epoch') // $time->can('epoch') ) ) { $time = $time->$epoch }
    return if !AI::MXLoom::Internal::Types::is_number($time);
    AI::MXLoom::Error->throw( value => "$time is no time in the years 1 to 9999" )
      if !( $time >= FIRST_SECOND && $time < LAST_SECOND + 1 );
    my $microseconds = floor( ( $time - floor($time) ) * 1e6 + 0.5 );
    my ( $second, $minute, $hour, $day, $month, $year ) = gmtime floor($time) + int $microseconds / 1e6;
    my @parts = ( $year + 1900, $month + 1, $day, $hour, $minute, $second, $microseconds % 1e6 );
    return [ AI::MXLoom::Internal::Encode::STRING, sprintf '%04d-%02d-%02dT%02d:%02d:%02d.%06dZ', @parts ];
};

$AI::MXLoom::Internal::Decode::DECODER{timestamp} = sub {
    my ( undef, $text ) = @_;
    my ( $year, $month, $day, $hour, $minute, $second, $microseconds ) = $text =~ /([0-9]+)/g;

    # timegm guesses the century of a year below 1000. The calendar repeats every 400 years.
    my $whole = timegm( $second, $minute, $hour, $day, $month - 1, $year + 1200 ) - 3 * CYCLE_SECONDS;
    return $microseconds > 0 ? $whole + $microseconds / 1e6 : $whole;
};

1;
